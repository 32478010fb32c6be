package reclaim

import (
	"cmp"
	"context"
	"errors"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
)

// resumeDeletion finishes a removal that was killed while it deleted. Anything may have happened
// since, so every check is made again, with the archive in place of the walk of that time.
// If the worktree goes back, so does its output outside.
func (e *Engine) resumeDeletion(ctx context.Context, entry journalEntry) error {
	a, repo, err := entry.openArchive(ctx)
	nothingLeft := !fileio.Exists(entry.stagingDir()) && entry.hiddenAdmin() == ""
	if nothingLeft {
		if err == nil {
			e.logResumed(ctx, entry, state.Removed, a)
		}
		return entry.dropAdmin(ctx)
	}
	if err == nil { // the files that are left may be the last copy of a blob
		err = errors.Join(a.Verify(ctx, repo.Repo)...)
	}
	if err != nil {
		e.warn(entry.unparkOutside())
		return e.salvage(entry, err)
	}
	err = e.deleteRest(ctx, entry, a, repo)
	if isGuard(err) {
		e.warn(entry.unparkOutside())
		return e.refill(ctx, e.advance(entry, refilling))
	}
	if err != nil {
		return err
	}
	e.logResumed(ctx, entry, state.Removed, a)
	return entry.dropAdmin(ctx)
}

// logResumed counts the work to the command that began it, so that `restore --last` undoes all of that.
func (e *Engine) logResumed(ctx context.Context, entry journalEntry, kind state.EventKind, a *archive.Archive) {
	log := *e.log
	log.Run = cmp.Or(entry.Run, log.Run)
	log.Write(ctx, eventOf(kind, a, "finished after an interruption"))
}

// deleteRest deletes what is left of the folder, and checks the admin folder.
func (e *Engine) deleteRest(
	ctx context.Context, entry journalEntry, a *archive.Archive, repo *inventory.Repository,
) error {
	if a.FolderMissing && fileio.Exists(string(entry.Path)) {
		return changedError("its folder")
	}
	if staged := entry.stagingDir(); fileio.Exists(staged) {
		// Whoever wrote to the path meant the worktree, unless they made a new checkout there.
		if entry.pathRetaken() && !git.IsCheckout(string(entry.Path)) {
			return changedError("its folder")
		}
		if err := e.checkUnused(ctx, repo, policy.Pass, staged); err != nil {
			return err
		}
		archived, err := a.StillArchived(ctx, archive.InWorktree, staged)
		if err != nil {
			return err
		}
		if folder.Delete(staged, archived) != nil { // something is new, or can no longer be deleted
			return changedError("its folder")
		}
	}
	if err := entry.hideAdmin(); err != nil {
		return err
	}
	admin := entry.hiddenAdmin()
	if admin == "" {
		return nil
	}
	archived, err := a.StillArchived(ctx, archive.InAdmin, admin)
	if err != nil {
		return err
	}
	return entry.checkAdminUnchanged(ctx, archived, admin)
}
