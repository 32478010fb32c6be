package reclaim

import (
	"context"
	"errors"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
)

// Apply takes the worktree's lock, reads its facts again, decides again, and does what the new verdict says.
func (e *Engine) Apply(ctx context.Context, plan Assessment) Result {
	spendReserveIfFull(e.storeOf(plan.Worktree.Settings))
	held := e.tryPathLock(ctx, plan.Worktree.Path, waiting(plan.Mode.AskedFor()))
	defer held.release()
	// A full disk has no room even for a lock file or to roll back earlier work, and is when a trim is needed most.
	if held.err != nil && (errors.Is(held.err, state.ErrBusy) || !lacksRoom(held.err, plan.Worktree)) {
		return resultOfError(plan.Verdict, held.err)
	}
	now, err := e.reassess(ctx, plan)
	if err != nil {
		return resultOfError(plan.Verdict, err)
	}
	switch now.Verdict.Action {
	case policy.Trim:
		return e.applyTrim(ctx, now, held)
	case policy.Keep:
		return Result{Verdict: now.Verdict}
	}
	result := e.remove(ctx, now, held)
	refused := result.Verdict.Reason == policy.PreRemoveFailed
	if (result.Failure != nil || refused) && ctx.Err() == nil {
		return e.trimInstead(ctx, now, held, result, refused)
	}
	return result
}

func (e *Engine) applyTrim(ctx context.Context, a Assessment, held *pathLock) Result {
	space, stored, err := e.trim(ctx, a, held)
	if err != nil && space.Deleted == 0 {
		return resultOfError(a.Verdict, err)
	}
	if isGuard(err) { // its compiler output had gone by then
		return Result{Verdict: a.Verdict, Space: space}
	}
	return Result{Verdict: a.Verdict, Space: space, Archive: stored, Failure: err}
}

// trimInstead frees what it can of a worktree that could not be removed, since the cause may last for good.
func (e *Engine) trimInstead(ctx context.Context, plan Assessment, held *pathLock, failed Result, refused bool) Result {
	now, err := e.reassess(ctx, plan)
	if err != nil || !now.Rules().TrimsInstead(now.Worktree.Facts, refused) {
		return failed
	}
	space, stored, err := e.trim(ctx, now, held)
	if err == nil {
		failed.Archive = stored
		failed.Verdict.Action = policy.Trim
	}
	failed.Space = failed.Space.Plus(space)
	return failed
}

// lacksRoom also looks at the disk, since git reports a full one only as text.
func lacksRoom(err error, w *inventory.Worktree) bool {
	if _, tooLarge := errors.AsType[archive.TooLargeError](err); tooLarge {
		return false
	}
	if fileio.DiskFull(err) {
		return true
	}
	disk, err := folder.DiskOf(w.Repo.GitDir)
	return err == nil && !disk.HasRoom(w.ArchiveSize)
}
