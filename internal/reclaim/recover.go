package reclaim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

// waiting says what to do about a lock that a live command holds.
type waiting bool

const (
	wait   waiting = true
	noWait waiting = false // return state.ErrBusy
)

// lockAndRecover takes the lock of a path, and then deals with what an earlier holder left undone.
func (e *Engine) lockAndRecover(ctx context.Context, path string, how waiting) (lock *state.Lock, err error) {
	if how == wait {
		lock, err = e.dirs.Lock(ctx, state.Key(path))
	} else {
		lock, err = e.dirs.TryLock(state.Key(path))
	}
	if err != nil {
		return nil, err
	}
	if err := e.recoverPath(ctx, path); err != nil {
		lock.Release()
		return nil, err
	}
	return lock, nil
}

// recoverPath finishes or rolls back the journal's entry for a path, if it has one. It needs the lock of that path.
func (e *Engine) recoverPath(ctx context.Context, path string) error {
	entry, err := journalFormat.Read(e.journalFile(path))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if err == nil {
		err = e.recoverEntry(ctx, entry)
	}
	if err != nil {
		return fmt.Errorf("interrupted work on %s cannot be settled: %w", path, err)
	}
	return nil
}

func (e *Engine) recoverEntry(ctx context.Context, entry journalEntry) error {
	if !entry.hasValidToken() {
		return fmt.Errorf("the journal entry %s is damaged", e.journalFile(string(entry.Path)))
	}
	if entry.Phase == creating {
		if err := entry.adoptWholeCheckout(); err != nil {
			return err
		}
	}
	return e.finishOrRollBack(ctx, entry)
}

// Unfinished returns the paths that have an entry in the journal, whether its work is running or was killed.
func (e *Engine) Unfinished() []string {
	var paths []string
	files, problem := fileio.List(e.journalDir(), ".toml")
	for _, file := range files {
		entry, err := journalFormat.Read(file)
		if err == nil {
			paths = append(paths, string(entry.Path))
		} else if !errors.Is(err, fs.ErrNotExist) {
			problem = err
		}
	}
	if problem != nil {
		e.warn(problem)
	}
	return paths
}

// Recover finishes or rolls back whatever killed commands left, and deletes their temporary files.
func (e *Engine) Recover(ctx context.Context) {
	for _, path := range e.Unfinished() {
		lock, err := e.lockAndRecover(ctx, path, noWait)
		lock.Release()
		if err != nil && !errors.Is(err, state.ErrBusy) {
			e.warn(err)
		}
	}
	e.dirs.Sweep()
	e.dirs.SweepSightings()
	if inuse.Hidden(e.dirs) == nil { // or every other command would look dead
		folder.SweepTemp(ctx)
	}
}

// WaitForTransactions returns once no transaction is under way on the worktree that dir is in,
// but for one that only adds a dependency folder.
func (e *Engine) WaitForTransactions(ctx context.Context, dir string) error {
	for _, path := range e.Unfinished() {
		if !pathname.Reaches(dir, path) {
			continue
		}
		if entry, err := journalFormat.Read(e.journalFile(path)); err == nil && entry.Phase == unpacking {
			continue
		}
		lock, err := e.lockAndRecover(ctx, path, wait)
		if err != nil {
			return err
		}
		lock.Release()
	}
	return nil
}
