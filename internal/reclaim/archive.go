package reclaim

import (
	"context"
	"errors"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// byRequest is the reason of an archive that was asked for.
const byRequest policy.Reason = "requested"

// Archive writes an archive of a worktree, which stays. It may be in use; it must hold still.
func (e *Engine) Archive(ctx context.Context, repo *inventory.Repository, linked git.Worktree, unlimited bool) (*archive.Archive, error) {
	lock, err := e.hold(ctx, linked.Path, true)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	it, err := e.inspect(ctx, repo.GitDir, linked, policy.Forced)
	if err != nil {
		return nil, err
	}
	for _, reason := range []policy.Reason{
		policy.Missing, policy.Broken, policy.Unreadable, policy.Operation, policy.Nested, policy.Submodule, policy.Mount, policy.Unborn,
	} {
		if finding, found := it.Facts.Findings[reason]; found {
			return nil, Refusal("archive", it.Path, reason, finding)
		}
	}
	it.Verdict.Reason = byRequest
	a, in, err := e.beginArchive(ctx, it, unlimited)
	if large, ok := errors.AsType[archive.TooLargeError](err); ok {
		return nil, fault.Refused(string(policy.TooLarge), "cannot archive %s: %w", text.Tilde(it.Path), large).
			Next("if the disk has room: %s", text.Command("archive", "--force", it.Path))
	}
	if guard, ok := errors.AsType[guardError](err); ok {
		guard.Detail = archive.ErrChanged.Error()
		return nil, Refusal("archive", it.Path, guard.reason, guard.Finding)
	}
	if err != nil {
		return nil, err
	}
	if err := e.strike(in); err != nil {
		return nil, err
	}
	e.logArchive(ctx, state.Archived, a, it.Facts.WorkDetail, 0)
	if it.Record != nil && it.Record.Err == nil {
		err = e.Update(ctx, it, func(r *task.Record) { r.State, r.StateHead = task.Archived, a.Head })
	}
	return a, errors.Join(err, e.Leases().Release(it.Path))
}

// Refusal is the error for a guard that stopped a command which named the worktree.
func Refusal(verb, path string, reason policy.Reason, finding policy.Finding) *fault.Error {
	if reason == policy.Reason(policy.Local) {
		finding.Next = "commit and push that work, or archive it and remove the worktree: " + text.Command("remove", "--force", path)
	}
	return fault.Refused(string(reason), "cannot %s %s: %s", verb, text.Tilde(path), finding.Detail).Naming(finding.Items).Next("%s", finding.Next)
}
