package reclaim

import (
	"context"
	"os"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/policy"
)

// Forgettable reports whether the worktree's folder has been gone for so long that git itself would prune it.
// A managed one stays in sight until it is removed by hand.
func Forgettable(ctx context.Context, it Item) bool {
	if !it.Has(policy.Missing) || it.Record != nil || forgetGuard(it) != nil {
		return false
	}
	before, err := it.Repo.PruneBefore(ctx)
	index, statErr := os.Stat(it.Admin + "/index")
	return err == nil && statErr == nil && index.ModTime().Before(before) && it.Facts.LastActivity.Before(before)
}

func forgetGuard(it Item) error {
	for _, reason := range []policy.Reason{policy.Unreadable, policy.OtherUser, policy.Locked, policy.Kept, policy.Session, policy.Process, policy.Unborn, policy.Submodule, policy.Mount} {
		if finding, found := it.Facts.Findings[reason]; found && (reason != policy.Session || !it.awaited) {
			return guardError{reason, finding}
		}
	}
	return nil
}

// Forget archives and drops the admin folder of a missing worktree.
func (e *Engine) Forget(ctx context.Context, it Item) Result {
	lock, err := e.hold(ctx, it.Path, false)
	if err != nil {
		return stopped(it, err)
	}
	defer lock.Release()
	result := e.forgetHeld(ctx, it.Repo.GitDir, it.Worktree.Worktree, false)
	if result.Worktree == nil {
		result.Worktree = it.Worktree
	}
	return result
}

func (e *Engine) forgetHeld(ctx context.Context, gitDir string, linked git.Worktree, awaited bool) Result {
	it, err := e.inspect(ctx, gitDir, linked, policy.Forced)
	it.awaited = awaited
	if err == nil && !it.Has(policy.Missing) {
		err = changedError("its folder")
	}
	if err == nil {
		err = forgetGuard(it)
	}
	var a *archive.Archive
	if err == nil {
		it.Verdict = forgetVerdict()
		a, err = e.archiveAndDelete(ctx, it, true)
	}
	if a == nil {
		return stopped(it, err)
	}
	return Result{Item: it, Archive: a}
}

func forgetVerdict() policy.Verdict {
	return policy.Verdict{Action: policy.Remove, Reason: policy.Missing, Finding: policy.Finding{
		Detail: "its folder was gone; only git's record of it was left",
	}}
}
