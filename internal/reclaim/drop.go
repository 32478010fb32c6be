package reclaim

import (
	"context"
	"errors"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Drop deletes an archive for good. Kind is state.Dropped or state.Expired; an expiry does not wait for
// a restore that is reading the archive, and returns state.ErrBusy. Its pieces go in the next Sweep.
func (e *Engine) Drop(ctx context.Context, a *archive.Archive, kind state.EventKind) error {
	size := a.OwnBytes()
	if err := e.erase(ctx, a, waiting(kind == state.Dropped)); err != nil {
		return err
	}
	e.logArchive(ctx, kind, a, string(a.Summary), Space{Deleted: size})
	return nil
}

// erase waits only when the user has asked for it. Otherwise it also spares an archive that is needed after all.
func (e *Engine) erase(ctx context.Context, a *archive.Archive, how waiting) error {
	lock, err := e.lockAndRecover(ctx, a.Dir, how)
	if err != nil && !fileio.DiskFull(err) { // with no room for a lock file, nobody has one
		return err
	}
	defer lock.Release()
	if !fileio.Exists(a.Dir) {
		return ErrGone
	}
	if e.isStillWriting(a) || (how == noWait && a.IsNeeded()) {
		return state.ErrBusy
	}
	entry := newEntry(erasing, string(a.GitDir), git.Worktree{Path: a.Dir})
	entry.Archive = entry.Path
	if err := state.RefuseRoot(string(a.GitDir)); err != nil {
		return err
	}
	_ = e.writeEntry(entry) // on a full disk, go on without: the manifest is deleted last
	if e.finishOrRollBack(ctx, entry) == nil {
		return nil
	}
	// Deleting its refs needs room, which its pieces may give.
	_, _ = archive.Sweep(ctx, filepath.Dir(a.Dir))
	return e.finishOrRollBack(ctx, entry)
}

// Shed takes from an archive the dependency folders that show no hand edit. It returns state.ErrBusy if a restore is
// reading the archive, or a worktree needs it after all. Their pieces go in the next Sweep.
func (e *Engine) Shed(ctx context.Context, a *archive.Archive) error {
	lock, err := e.lockAndRecover(ctx, a.Dir, noWait)
	if err != nil {
		return err
	}
	defer lock.Release()
	if !fileio.Exists(a.Dir) {
		return ErrGone
	}
	if a.IsNeeded() || e.isStillWriting(a) {
		return state.ErrBusy
	}
	entry := newEntry(shedding, string(a.GitDir), git.Worktree{Path: a.Dir})
	entry.Archive = entry.Path
	if err := e.writeEntry(entry); err != nil {
		return err
	}
	folders := text.SomeOf(a.Sheddable(), 3)
	sizeBefore := a.OwnBytes()
	if err := a.Shed(); err != nil {
		return e.abort(ctx, entry, err)
	}
	failpoint.Reached("shed")
	if err := errors.Join(e.finishOrRollBack(ctx, entry), a.Reload()); err != nil {
		return err
	}
	e.logArchive(ctx, state.Shed, a, folders+", which showed no hand edit", Space{Deleted: sizeBefore - a.OwnBytes()})
	return nil
}

// isStillWriting reports whether the removal or the trim that made an archive is not over, and may yet need it.
func (e *Engine) isStillWriting(a *archive.Archive) bool {
	writing, err := journalFormat.Read(e.journalFile(a.WrittenPath()))
	return err == nil && string(writing.Archive) == a.Dir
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
