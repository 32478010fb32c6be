package reclaim

import (
	"context"
	"os"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
)

// A stray is removed by the transaction of a worktree, in which each step on the admin folder does nothing.

// ofStray reports whether the removal or the restore is of a folder that has no admin folder.
func (j journalEntry) ofStray() bool { return j.Admin == "" }

// openRepository gives a stand-in for the repository of a stray, if that is gone.
func (j journalEntry) openRepository(ctx context.Context) (*inventory.Repository, error) {
	if j.ofStray() {
		return inventory.OpenOrStandIn(ctx, string(j.GitDir))
	}
	return inventory.Open(ctx, string(j.GitDir))
}

// strayDisplaced is displaced for a stray, which may have no .git to go by.
func (j journalEntry) strayDisplaced() bool {
	_, isOurs := inventory.StrayAt(string(j.Path))
	return j.ofStray() && git.IsCheckout(string(j.Path)) && !isOurs
}

// reopenStray is Reopen for a stray, and needs the lock of its path.
func (e *Engine) reopenStray(ctx context.Context, a *archive.Archive) (*Restored, error) {
	if !Vacant(string(a.Path)) {
		return nil, nil
	}
	return e.restoreLocked(ctx, a, Destination{Path: string(a.Path)})
}

// buildStray is the transaction of a stray's restore. Its entry says `unpack` until the folder is whole.
func (e *Engine) buildStray(ctx context.Context, a *archive.Archive, path string) (archive.Outcome, error) {
	entry := newEntry(unpacking, string(a.GitDir), git.Worktree{Path: path})
	if err := e.writeEntry(entry); err != nil {
		return archive.Outcome{}, err
	}
	notes, err := stageStray(ctx, a, entry)
	if err != nil {
		return archive.Outcome{}, e.abort(ctx, entry, err)
	}
	whole := entry
	whole.Phase = restoring
	if err := e.writeEntry(whole); err != nil {
		return archive.Outcome{}, e.abort(ctx, entry, err)
	}
	return archive.Outcome{Notes: notes}, e.finishOrRollBack(ctx, whole)
}

func stageStray(ctx context.Context, a *archive.Archive, entry journalEntry) (notes []string, err error) {
	if err := os.MkdirAll(filepath.Dir(string(entry.Path)), 0o777); err != nil {
		return nil, err
	}
	notes, err = a.StageStray(ctx, entry.stagingDir())
	if err != nil {
		return nil, err
	}
	return notes, prepareToMoveIn(entry.stagingDir(), string(entry.Path))
}
