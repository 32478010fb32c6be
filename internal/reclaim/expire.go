package reclaim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/state"
)

// Expired picks the archives whose time is up.
func Expired(dated []archive.Dated) (due []archive.Dated) {
	for _, d := range dated {
		if d.Expired(time.Now()) {
			due = append(due, d)
		}
	}
	return due
}

// Expire deletes archives, and returns those that went. One that is being restored stays.
func (e *Engine) Expire(ctx context.Context, due []archive.Dated) (gone []archive.Dated) {
	for _, d := range due {
		if err := e.Drop(ctx, d.Archive, state.Expired); err == nil {
			gone = append(gone, d)
		} else if !errors.Is(err, state.ErrBusy) && !errors.Is(err, errGone) && ctx.Err() == nil {
			e.Warn(fmt.Errorf("archive %s did not expire: %w", d.ID, err))
		}
	}
	return gone
}

// Drop deletes an archive for good.
func (e *Engine) Drop(ctx context.Context, a *archive.Archive, deed state.EventKind) error {
	lock, err := e.hold(ctx, a.Dir, deed == state.Dropped)
	if err != nil && !fileio.DiskFull(err) { // with no room for a lock file, nobody has one
		return err
	}
	defer lock.Release()
	if !fileio.Exists(a.Dir) {
		return errGone
	}
	if in, err := journalFormat.Read(e.journalFile(a.WrittenPath())); err == nil && string(in.Archive) == a.Dir {
		return state.ErrBusy // its removal is not over, and may yet need it
	}
	in := newIntent(erasing, string(a.GitDir), git.Worktree{Path: a.Dir})
	in.Archive = in.Path
	_ = e.note(in) // on a full disk, go on without: the manifest is deleted last
	if err := e.settle(ctx, in); err != nil {
		return err
	}
	if err := e.dropStrayRefs(ctx, a); err != nil {
		e.Warn(fmt.Errorf("a ref of archive %s is left: %w", a.ID, err))
	}
	e.logArchive(ctx, deed, a, string(a.Summary), a.Bytes())
	return nil
}
