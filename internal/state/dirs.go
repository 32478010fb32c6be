// Package state owns the program's own folders: where they are, and durable, versioned files in them.
package state

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"os/user"
	"path/filepath"

	"worktree-care/internal/fault"
	"worktree-care/internal/pathname"
)

// Program names our folders.
const Program = "git-worktree-care"

// Dirs are the program's folders. None is made until something is written to it.
type Dirs struct {
	Home, Data, State, Cache, Config string
}

// FindDirs follows the XDG base directory rules.
func FindDirs() (Dirs, error) {
	home := os.Getenv("HOME")
	if home == "" {
		if account, err := user.Current(); err == nil {
			home = account.HomeDir
		}
	}
	if !filepath.IsAbs(home) {
		return Dirs{}, fault.Usage("no-home", "there is no home folder to keep archives in").
			Next("set HOME to an absolute path")
	}
	base := func(variable, fallback string) string {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return pathname.Real(dir)
		}
		return pathname.Real(filepath.Join(home, fallback))
	}
	return Dirs{
		Home:   pathname.Real(home),
		Data:   filepath.Join(base("XDG_DATA_HOME", ".local/share"), Program),
		State:  filepath.Join(base("XDG_STATE_HOME", ".local/state"), Program),
		Cache:  filepath.Join(base("XDG_CACHE_HOME", ".cache"), Program),
		Config: base("XDG_CONFIG_HOME", ".config"),
	}, nil
}

// Archives is the folder for archives: the configured one, or else the default.
func (d Dirs) Archives(configured string) string {
	return cmp.Or(configured, filepath.Join(d.Data, "archives"))
}

// Key turns any text into a file name.
func Key(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:12])
}

// RandomHex returns that many random hex digits, an even number.
func RandomHex(digits int) string {
	b := make([]byte, digits/2)
	_, _ = rand.Read(b) // documented never to fail
	return hex.EncodeToString(b)
}
