package fileio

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

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
)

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
	failpoint.Reached("write " + filepath.Base(filepath.Dir(path)))
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := lock.RLock(); err == nil { // see SweepDrafts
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

// SweepDrafts deletes the temporary files that WriteFile left in dir when it was killed.
func SweepDrafts(dir string) {
	// Writers share this lock, so while we hold it every draft belongs to a writer that died.
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	paths, _ := List(dir, "")
	for _, path := range paths {
		target := strings.TrimRight(path, "0123456789") // a draft's name is its target's and a number
		if target == path || !strings.HasSuffix(target, ".toml") {
			continue
		}
		if locked, _ := lock.TryLock(); locked {
			_ = os.Remove(path)
		}
	}
	_ = lock.Unlock()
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
	failpoint.Reached("remove " + filepath.Base(filepath.Dir(path)))
	// A read-only disk refuses even what is not there.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) && Exists(path) {
		return err
	}
	return nil
}

// TickAfter returns when the file system's clock has surely moved on from a timestamp that it gave.
func TickAfter(stamp time.Time) time.Time {
	if stamp.Nanosecond() == 0 { // one that counts in whole or even seconds
		return stamp.Add(2 * time.Second)
	}
	return stamp.Add(20 * time.Millisecond)
}
