package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"worktree-care/internal/fileio"
)

// Stamp is a file whose mtime is its value. A shell can compare stamps with builtins,
// and a full disk can still move one.
type Stamp string

// Due is when the hooks should next start a pass.
func (d Dirs) Due() Stamp { return Stamp(filepath.Join(d.State, "due")) }

// Interval is how long the hooks wait, as a time that long after the Unix epoch.
func (d Dirs) Interval() Stamp { return Stamp(filepath.Join(d.State, "interval")) }

// Last is when the hooks last started a pass.
func (d Dirs) Last() Stamp { return Stamp(filepath.Join(d.State, "last")) }

// Now is the stamp that the hooks touch to learn the time.
func (d Dirs) Now() Stamp { return Stamp(filepath.Join(d.State, "now")) }

// Claim is there from when a hook starts a pass until that pass has moved Due.
func (d Dirs) Claim() Stamp { return Stamp(filepath.Join(d.State, "claim")) }

// Running is there while an automatic pass runs, and after one that died.
func (d Dirs) Running() Stamp { return Stamp(filepath.Join(d.State, "running")) }

// Finished is when an automatic pass last ran to its end.
func (d Dirs) Finished() Stamp { return Stamp(filepath.Join(d.State, "finished")) }

// Global is there after `install --global`.
func (d Dirs) Global() Stamp { return Stamp(filepath.Join(d.State, "global")) }

// Passed is when the interval of the repository with that git folder began.
func (d Dirs) Passed(gitDir string) Stamp {
	return Stamp(filepath.Join(d.State, "passed", Key(gitDir)))
}

// Time returns the stamp's value, or the zero time if it is not there.
func (s Stamp) Time() time.Time {
	if info, err := os.Stat(string(s)); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// IsSet reports whether the stamp is there.
func (s Stamp) IsSet() bool { return !s.Time().IsZero() }

// Set gives the stamp a value.
func (s Stamp) Set(t time.Time) error {
	path := string(s)
	err := os.Chtimes(path, t, t)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dirErr := fileio.MakeDir(filepath.Dir(path))
	writeErr := os.WriteFile(path, nil, 0o600)
	if err := errors.Join(dirErr, writeErr); err != nil {
		return err
	}
	return os.Chtimes(path, t, t)
}

// Hold sets the stamp to now, and names this process in it.
func (s Stamp) Hold() error {
	return os.WriteFile(string(s), strconv.AppendInt(nil, int64(os.Getpid()), 10), 0o600)
}

// Holder returns the pid that Hold wrote, or 0.
func (s Stamp) Holder() int {
	data, _ := fileio.ReadFile(string(s), MaxRecord)
	pid, _ := strconv.Atoi(string(data))
	return pid
}

// Clear deletes the stamp.
func (s Stamp) Clear() error { return fileio.Remove(string(s)) }

// InstalledOnHost is there once the installed program has run in the machine's first pid namespace.
func (d Dirs) InstalledOnHost() Stamp { return Stamp(filepath.Join(d.State, "installed-on-host")) }

// Called is when an agent last ran a shim.
func (d Dirs) Called(agent string) Stamp { return Stamp(filepath.Join(d.State, "called", Key(agent))) }
