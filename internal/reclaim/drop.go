package reclaim

import (
	"context"
	"errors"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/state"
)

// Drop deletes an archive for good. Kind is state.Dropped or state.Expired; an expiry does not wait for
// a restore that is reading the archive, and returns state.ErrBusy.
func (e *Engine) Drop(ctx context.Context, a *archive.Archive, kind state.EventKind) error {
	lock, err := e.lockAndRecover(ctx, a.Dir, waiting(kind == state.Dropped))
	if err != nil && !fileio.DiskFull(err) { // with no room for a lock file, nobody has one
		return err
	}
	defer lock.Release()
	if !fileio.Exists(a.Dir) {
		return ErrGone
	}
	removal, err := journalFormat.Read(e.journalFile(a.WrittenPath()))
	if err == nil && string(removal.Archive) == a.Dir {
		return state.ErrBusy // its removal is not over, and may yet need it
	}
	entry := newEntry(erasing, string(a.GitDir), git.Worktree{Path: a.Dir})
	entry.Archive = entry.Path
	if err := state.RefuseRoot(string(a.GitDir)); err != nil {
		return err
	}
	_ = e.writeEntry(entry) // on a full disk, go on without: the manifest is deleted last
	if err := e.finishOrRollBack(ctx, entry); err != nil {
		return err
	}
	e.logArchive(ctx, kind, a, string(a.Summary), Space{Deleted: a.Bytes()})
	return nil
}

func eraseArchive(ctx context.Context, entry journalEntry) error {
	repo, err := git.Open(ctx, string(entry.GitDir))
	if errors.Is(err, git.ErrNoRepository) {
		return archive.Erase(ctx, nil, string(entry.Archive))
	}
	if err != nil {
		return err
	}
	return archive.Erase(ctx, repo, string(entry.Archive))
}
