package reclaim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
)

// Act reads a worktree's facts again, decides again, and does what the new verdict says.
func (e *Engine) Act(ctx context.Context, planned Item, mode policy.Mode) Result {
	lock, lockErr := e.hold(ctx, planned.Path, mode == policy.ByHand || mode == policy.Forced)
	// A full disk has no room even for a lock file or to undo earlier work, and is when a trim is needed most.
	if lockErr != nil && (errors.Is(lockErr, state.ErrBusy) || !e.lacksRoom(lockErr, planned)) {
		return stopped(planned, lockErr)
	}
	defer lock.Release()
	it, err := e.judgeAgain(ctx, planned, mode)
	if err != nil {
		return stopped(planned, err)
	}
	result := Result{Item: it}
	switch result.Verdict.Action {
	case policy.Trim:
		result = e.trimmed(ctx, result.Item)
	case policy.Remove:
		result = e.remove(ctx, result.Item, mode, lockErr)
		if result.Failure != nil || result.Verdict.Reason == PreRemoveFailed {
			result = e.trimInstead(ctx, planned, result)
		}
	case policy.Keep:
	}
	if result.Failure != nil && ctx.Err() == nil && !e.Unasked {
		e.logItem(ctx, state.Failure, result.Item, result.Failure.Error(), 0)
	}
	result.Files = nil
	return result
}

func (e *Engine) judgeAgain(ctx context.Context, planned Item, mode policy.Mode) (Item, error) {
	it, err := e.inspect(ctx, planned.Repo.GitDir, planned.Worktree.Worktree, mode)
	if err != nil {
		return planned, err
	}
	if it.Ticked = planned.Ticked; it.Ticked && it.Facts.LastActivity.After(planned.Facts.LastActivity) {
		return it, guardError{policy.Recent, policy.Finding{Detail: "it was used after the list was drawn", Next: "pick it again"}}
	}
	// The plan's pressure holds for the whole pass, which lowers the measured one as it goes.
	return it.Judged(mode, planned.Pressure), nil
}

// trimInstead frees what it can of a worktree that a pass failed to remove, since the cause may last for good.
func (e *Engine) trimInstead(ctx context.Context, planned Item, failed Result) Result {
	if planned.Mode != policy.Pass || ctx.Err() != nil {
		return failed
	}
	// A command that refuses may know of a use that we cannot see, which a day with no write makes unlikely.
	if failed.Verdict.Reason == PreRemoveFailed && time.Since(planned.Facts.LastActivity) < 24*time.Hour {
		return failed
	}
	it, err := e.judgeAgain(ctx, planned, policy.TrimOnly)
	if err != nil || it.Verdict.Action != policy.Trim {
		return failed
	}
	freed, err := e.trim(ctx, it)
	if err == nil {
		failed.Verdict.Action = policy.Trim
	}
	failed.Freed += freed
	return failed
}

// trimmed trims, and words the result.
func (e *Engine) trimmed(ctx context.Context, it Item) Result {
	freed, err := e.trim(ctx, it)
	if _, isGuard := errors.AsType[guardError](err); isGuard {
		return stopped(it, err)
	}
	return Result{Item: it, Freed: freed, Failure: err}
}

// remove has the lock of the worktree's path, unless lockErr says why not.
func (e *Engine) remove(ctx context.Context, it Item, mode policy.Mode, lockErr error) Result {
	it, err := e.runPreRemove(ctx, it, mode)
	if err != nil {
		return stopped(it, err)
	}
	var a *archive.Archive
	if err = lockErr; err == nil {
		a, err = e.archiveAndDelete(ctx, it, mode == policy.Forced)
	}
	var trimmed int64
	if _, isGuard := errors.AsType[guardError](err); err != nil && !isGuard && ctx.Err() == nil && it.Facts.HasBuildOutput && e.lacksRoom(err, it) {
		// The build output was going anyway, and its room may be enough for the archive.
		if trimmed, err = e.trim(ctx, it); err == nil && lockErr != nil {
			var lock *state.Lock
			lock, err = e.hold(ctx, it.Path, false)
			defer lock.Release()
		}
		if err == nil {
			err = e.resume(ctx, it.Path) // even undoing the first try may have needed room
		}
		if err == nil {
			it, err = e.recheck(ctx, it, mode)
		}
		if err == nil {
			a, err = e.archiveAndDelete(ctx, it, mode == policy.Forced)
		}
	}
	if a == nil {
		return e.notRemoved(ctx, it, mode, trimmed, err)
	}
	return Result{Item: it, Freed: trimmed + it.Bytes.FreedByRemoval, Archive: a, BranchDeleted: e.deleteBranch(ctx, it)}
}

// notRemoved is the result of a removal that stopped, after trimming that many bytes.
func (e *Engine) notRemoved(ctx context.Context, it Item, mode policy.Mode, trimmed int64, err error) Result {
	result := stopped(it, err)
	if large, ok := errors.AsType[archive.TooLargeError](err); ok { // only hashing every file showed it
		finding := inventory.TooLarge(it.Path, large.Size, it.Settings.MaxArchiveSize)
		if mode == policy.Forced {
			finding = policy.Finding{Detail: err.Error(), Next: "make room, or set worktreeCare.archiveDir to a folder on a larger disk"}
			return kept(it, policy.TooLarge, finding)
		}
		it.Facts.Findings[policy.TooLarge] = finding
		if result = (Result{Item: it.Judged(mode, it.Pressure)}); result.Verdict.Action == policy.Trim {
			result = e.trimmed(ctx, result.Item)
			trimmed += result.Freed
		}
	}
	if result.Freed = trimmed; trimmed > 0 {
		result.Verdict.Action = policy.Trim
	}
	return result
}

// lacksRoom also looks at the disks, since git reports a full one only as text.
func (e *Engine) lacksRoom(err error, it Item) bool {
	if _, tooLarge := errors.AsType[archive.TooLargeError](err); tooLarge {
		return false
	}
	disk, diskErr := folder.DiskOf(it.Repo.GitDir)
	return fileio.DiskFull(err) || (diskErr == nil && !disk.HasRoom(it.ArchiveSize))
}

// recheck inspects a worktree after we have changed it. Every guard applies again; what we did is no sign of life.
func (e *Engine) recheck(ctx context.Context, before Item, mode policy.Mode) (Item, error) {
	after, err := e.inspect(ctx, before.Repo.GitDir, before.Worktree.Worktree, mode)
	if err != nil {
		return before, err
	}
	judged := *after.Worktree
	judged.Facts.LastActivity, judged.Facts.Work = before.Facts.LastActivity, before.Facts.Work
	if v := (Item{Worktree: &judged}).Judged(mode, before.Pressure).Verdict; v.Action != policy.Remove {
		return after, guardError{v.Reason, v.Finding}
	}
	after.Verdict, after.Pressure = before.Verdict, before.Pressure
	return after, nil
}

// deleteBranch deletes a finished branch if config says so, unless it has moved or is in use.
func (e *Engine) deleteBranch(ctx context.Context, it Item) bool {
	branch := it.Head.Branch
	if branch == "" || !policy.DeletesBranch(it.Settings, it.Facts.Work) {
		return false
	}
	_, held, err := it.Repo.CheckedOut(ctx, branch, "")
	if held {
		return false
	}
	if err == nil {
		err = it.Repo.MoveBranch(ctx, branch, it.Head.Commit, "", "")
	}
	if err != nil {
		e.Warn(fmt.Errorf("the branch %s stays: %w", branch, err))
		return false
	}
	if file := it.Repo.ConfigFile(); len(it.Repo.Config.Section("branch."+branch, string(file))) > 0 {
		if err := file.RemoveSection(ctx, "branch."+branch); err != nil {
			e.Warn(err)
		}
	}
	return true
}
