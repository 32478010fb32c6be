package reclaim

import (
	"context"
	"errors"
	"fmt"

	"worktree-care/internal/archive"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
)

func (e *Engine) remove(ctx context.Context, a Assessment, held *pathLock) Result {
	a, err := e.runPreRemove(ctx, a)
	if err != nil {
		return resultOfError(a.Verdict, err)
	}
	a, stopped, err := e.stopHolders(ctx, a)
	var result Result
	if err == nil {
		result = e.removeUnused(ctx, a, held)
	} else {
		result = resultOfError(a.Verdict, err)
	}
	result.Stopped = stopped
	return result
}

func (e *Engine) removeUnused(ctx context.Context, a Assessment, held *pathLock) Result {
	if held.err == nil && e.mustTrimFirst(a) {
		return e.trimThenRemove(ctx, a, held)
	}
	err := held.err
	if err == nil {
		var result Result
		result, err = e.archiveAndDelete(ctx, a)
		if err == nil {
			return result
		}
	}
	if !isGuard(err) && ctx.Err() == nil && a.Worktree.Facts.HasBuildOutput && lacksRoom(err, a.Worktree) {
		return e.trimThenRemove(ctx, a, held)
	}
	return e.resultOfFailedRemoval(ctx, a, held, err)
}

// trimThenRemove is for a full disk. The build output was going anyway, and a trim needs little room,
// so it comes first and may leave enough for the archive.
func (e *Engine) trimThenRemove(ctx context.Context, a Assessment, held *pathLock) Result {
	trimmed, stored, err := e.trim(ctx, a, held)
	var result Result
	if err == nil {
		result, err = e.removeAfterTrim(ctx, a, held)
	}
	if err != nil {
		result = e.resultOfFailedRemoval(ctx, a, held, err)
		if trimmed.Deleted > 0 {
			result.Verdict.Action = policy.Trim
			result.Archive = stored
		}
	}
	result.Space = result.Space.Plus(trimmed)
	return result
}

func (e *Engine) removeAfterTrim(ctx context.Context, a Assessment, held *pathLock) (Result, error) {
	if err := held.retry(ctx); err != nil {
		return Result{}, err
	}
	// Even rolling back the first try may have needed room.
	if err := e.recoverPath(ctx, a.Worktree.Path); err != nil {
		return Result{}, err
	}
	a, err := e.reassessAfterOwnChange(ctx, a)
	if err != nil {
		return Result{}, err
	}
	return e.archiveAndDelete(ctx, a)
}

// resultOfFailedRemoval asks the policy again if the worktree turned out too large, which only hashing every file
// showed.
func (e *Engine) resultOfFailedRemoval(ctx context.Context, a Assessment, held *pathLock, err error) Result {
	large, tooLarge := errors.AsType[archive.TooLargeError](err)
	if !tooLarge {
		return resultOfError(a.Verdict, err)
	}
	if takesAnySize(a) {
		const next = "make room, or set worktreeCare.archiveDir to a folder on a larger disk"
		return Result{Verdict: policy.KeepBecause(policy.TooLarge, policy.Finding{Detail: err.Error(), Next: next})}
	}
	w := a.Worktree
	finding := inventory.TooLarge(w.Path, large.Size, w.Settings.MaxArchiveSize)
	a = Assess(w.WithFacts(w.Facts.With(policy.TooLarge, finding)), a.Record, a.Mode, a.Pressure)
	if a.Verdict.Action == policy.Trim {
		return e.applyTrim(ctx, a, held)
	}
	return Result{Verdict: a.Verdict}
}

// takesAnySize reports whether the archive may be larger than maxArchiveSize, if the disk has room.
func takesAnySize(a Assessment) bool { return a.Mode == policy.Forced || a.Verdict.Forgets() }

// archiveAndDelete is the removal itself. After an error, the worktree is as it was.
func (e *Engine) archiveAndDelete(ctx context.Context, a Assessment) (Result, error) {
	result, err := e.archiveMoveAndDelete(ctx, a, a.foldersToMove())
	if errors.Is(err, errCannotMove) { // so they are stored like any other
		return e.archiveMoveAndDelete(ctx, a, nil)
	}
	return result, err
}

func (e *Engine) archiveMoveAndDelete(ctx context.Context, a Assessment, moved []movedFolder) (Result, error) {
	written, entry, err := e.beginArchive(ctx, a, a.Verdict.Reason, takesAnySize(a), moved)
	if err != nil {
		return Result{}, err
	}
	inPlace, err := e.stageForDeletion(ctx, a, entry)
	if err == nil {
		err = entry.moveIntoArchive() // which fails for a worktree that had to stay in place
	}
	if err != nil {
		return Result{}, e.abort(ctx, entry, err)
	}
	checked := entry
	checked.Phase = deleting
	checked.InPlace = inPlace
	if err := e.writeEntry(checked); err != nil {
		return Result{}, e.abort(ctx, entry, err)
	}
	deleted, err := e.deleteStaged(context.WithoutCancel(ctx), checked, a.Worktree.Files)
	if err != nil {
		return Result{}, err
	}
	deletedOutside, err := checked.dropOutside(a.Worktree)
	if err != nil { // the worktree is gone all the same
		e.warn(err)
	}
	e.warnOfOutside(a.Worktree)
	e.removeEmptiedFolders(ctx, checked)
	space := Space{Deleted: deleted + deletedOutside, Stored: written.Added()}
	result := Result{Verdict: a.Verdict, Space: space, Archive: written}
	// While the journal still has it, so that no removal is missing from the log.
	e.logArchive(ctx, state.Removed, written, a.Verdict.Detail, space)
	if err := e.closeEntry(checked); err != nil {
		e.warn(err)
	}
	e.dropTakenOver(ctx, written.TakenOver(), a.Worktree.Settings)
	if !a.Verdict.Forgets() {
		result.DeletedBranch = e.deleteBranch(ctx, a.Worktree)
	}
	return result, nil
}

// deleteBranch deletes the branch if the policy says so, unless it has moved, is in use or is built on.
// It returns its name, or "".
func (e *Engine) deleteBranch(ctx context.Context, w *inventory.Worktree) string {
	branch := w.Head.Branch
	if branch == "" || !policy.DeletesBranch(w.Settings, w.Facts) {
		return ""
	}
	_, inUse, err := w.Repo.CheckedOut(ctx, branch, "")
	if err == nil && !inUse {
		inUse, err = task.BuildsOn(ctx, w)
	}
	if inUse {
		return ""
	}
	if err == nil {
		err = w.Repo.MoveBranch(ctx, branch, w.Head.Commit, "", "")
	}
	if err != nil {
		e.warn(fmt.Errorf("the branch %s stays: %w", branch, err))
		return ""
	}
	file := w.Repo.ConfigFile()
	if len(w.Repo.Config.Section("branch."+branch, string(file))) > 0 {
		if err := file.RemoveSection(ctx, "branch."+branch); err != nil {
			e.warn(err)
		}
	}
	return branch
}
