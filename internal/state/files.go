package state

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/sys/unix"

	"worktree-care/internal/fault"
	"worktree-care/internal/step"
	"worktree-care/internal/text"
)

// MaxRecord is the most that is read of a manifest, record, lease or journal entry.
const MaxRecord = 8 << 20

// NewerFormat is the code of the error for a file that a later release wrote.
const NewerFormat = "newer-format"

// Sync makes a file, or the names in a folder, durable.
func Sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	// Some file systems cannot sync a folder, and have nothing more to offer.
	if err := f.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.ENOTSUP) {
		return err
	}
	return nil
}

// MakeDir durably makes a folder, and any parents, for its owner alone.
func MakeDir(dir string) error {
	err := os.Mkdir(dir, 0o700)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		if err = MakeDir(filepath.Dir(dir)); err == nil {
			err = os.Mkdir(dir, 0o700)
		}
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	}
	return Sync(filepath.Dir(dir))
}

// WriteFile durably replaces a file, all at once. A new one is for its owner alone.
func WriteFile(path string, data []byte) error {
	step.Reached("write " + filepath.Base(filepath.Dir(path)))
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	if lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY)); lock.RLock() == nil { // see SweepDrafts
		defer lock.Close()
	}
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		// The library flattens errors to text, and callers act on a full disk.
		for _, full := range []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT} {
			if strings.Contains(err.Error(), full.Error()) {
				err = full
			}
		}
		return fmt.Errorf("write %s: %w", path, err)
	}
	return Sync(filepath.Dir(path))
}

// DiskFull reports whether err is for want of space, inodes or quota.
func DiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// Writable returns an error unless we may list a folder and make entries in it.
func Writable(dir string) error {
	if err := unix.Access(dir, unix.R_OK|unix.W_OK|unix.X_OK); err != nil {
		return &fs.PathError{Op: "write to", Path: dir, Err: err}
	}
	return nil
}

// Remove deletes one file or empty folder, if it is there.
func Remove(path string) error {
	step.Reached("remove " + filepath.Base(filepath.Dir(path)))
	// A read-only disk refuses even what is not there.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) && Exists(path) {
		return err
	}
	return nil
}

// Exists reports whether something may be at path: only a sure "no such file" is a no.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// Format is a kind of TOML file whose first key is its version.
type Format[T any] struct {
	Name    string
	Version int
}

// Encode spells a value in this format.
func (f Format[T]) Encode(value T) ([]byte, error) {
	out := bytes.NewBufferString(fmt.Sprintf("version = %d\n", f.Version))
	encoder := toml.NewEncoder(out)
	encoder.Indent = ""
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// Decode reads the content of the file at path. A newer version is refused.
func (f Format[T]) Decode(path string, data []byte) (value T, err error) {
	var header struct {
		Version int `toml:"version"`
	}
	data = text.Plain(data)
	if err = CheckNesting(data); err == nil {
		err = toml.Unmarshal(data, &header)
	}
	if err == nil && header.Version > f.Version {
		return value, fault.Failed(NewerFormat, "the %s %s has format version %d, and this program reads up to version %d",
			f.Name, path, header.Version, f.Version).Next("upgrade git-worktree-care; the file is left as it is")
	}
	if err == nil && header.Version < 1 {
		err = errors.New("it has no version")
	}
	if err == nil {
		err = toml.Unmarshal(data, &value)
	}
	if err != nil {
		return value, fault.Failed("damaged", "the %s %s is damaged: %w", f.Name, path, err).Next("mend that file, or move it away")
	}
	return value, nil
}

// Read loads a file.
func (f Format[T]) Read(path string) (value T, err error) {
	data, err := text.ReadFile(path, MaxRecord)
	if err != nil {
		return value, err
	}
	return f.Decode(path, data)
}

// Write stores a file, unless a later release wrote the one that is there.
func (f Format[T]) Write(path string, value T) error {
	if _, err := f.Read(path); fault.Is(err, NewerFormat) {
		return err
	}
	data, err := f.Encode(value)
	if err != nil {
		return err
	}
	return WriteFile(path, data)
}

// Files lists the paths in dir that end in suffix. A folder that is not there has none.
func Files(dir, suffix string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

// SweepDrafts deletes the temporary files that WriteFile left in dir when it was killed.
func SweepDrafts(dir string) {
	// Writers share this lock, so while we hold it every draft is a dead one's.
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	paths, _ := Files(dir, "")
	for _, path := range paths {
		if target := strings.TrimRight(path, "0123456789"); target != path && strings.HasSuffix(target, ".toml") {
			if locked, _ := lock.TryLock(); locked {
				_ = os.Remove(path)
			}
		}
	}
	_ = lock.Unlock()
}

// TickAfter returns when the file system's clock has surely moved on from a timestamp that it gave.
func TickAfter(stamp time.Time) time.Time {
	if stamp.Nanosecond() == 0 { // one that counts in whole or even seconds
		return stamp.Add(2 * time.Second)
	}
	return stamp.Add(20 * time.Millisecond)
}
