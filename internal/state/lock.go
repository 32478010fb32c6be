package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
)

// ErrBusy is returned for a lock that another process holds.
var ErrBusy = errors.New("another git worktree-care is working on it")

// Lock is held until Release, or until the process dies.
type Lock struct{ file *flock.Flock }

// TryLock takes the lock of that name, or returns ErrBusy.
func (d Dirs) TryLock(name string) (*Lock, error) {
	dir := filepath.Join(d.State, "locks")
	if err := fileio.MakeDir(dir); err != nil {
		return nil, err
	}
	for {
		file := flock.New(filepath.Join(dir, name))
		locked, err := file.TryLock()
		if err != nil {
			return nil, err
		}
		if !locked {
			return nil, ErrBusy
		}
		// The last holder deletes the file, and may have done so after we opened it.
		held, err := file.Stat()
		named, _ := os.Stat(file.Path())
		if err == nil && os.SameFile(held, named) {
			return &Lock{file}, nil
		}
		unlockErr := file.Unlock()
		if err := errors.Join(err, unlockErr); err != nil {
			return nil, err
		}
	}
}

// Lock waits for the lock of that name.
func (d Dirs) Lock(ctx context.Context, name string) (*Lock, error) {
	for {
		lock, err := d.TryLock(name)
		if !errors.Is(err, ErrBusy) {
			return lock, err
		}
		failpoint.Reached("wait")
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Release gives the lock up. It does nothing to a nil Lock.
func (l *Lock) Release() {
	if l != nil {
		_ = os.Remove(l.file.Path()) // a file left behind locks nothing
		_ = l.file.Unlock()
	}
}

// Sweep deletes what killed commands left in the state folder: lock files and half-written files.
func (d Dirs) Sweep() {
	entries, _ := fileio.List(d.State, "")
	for _, dir := range entries {
		fileio.SweepDrafts(dir)
	}
	locks, _ := fileio.List(filepath.Join(d.State, "locks"), "")
	for _, path := range locks {
		// Releasing deletes the file. One that is held gives a nil Lock, and stays.
		lock, _ := d.TryLock(filepath.Base(path))
		lock.Release()
	}
}
