package review

import (
	"context"
	"errors"
	"slices"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/proc"
	"worktree-care/internal/text"
)

// moveTarget moves the target branch, and the index and files of the worktree that has it checked
// out, if any does. The files go first, and are put back if the branch cannot follow.
func (p *Plan) moveTarget(ctx context.Context, result git.OID, why string) error {
	holder, held, err := p.Repo.CheckedOut(ctx, p.Target, "")
	if err != nil {
		return err
	}
	var checkout git.Client
	var moved bool
	if held {
		if err := p.checkMain(holder); err != nil {
			return err
		}
		if err := p.refuseSecondWriter(holder.Path); err != nil {
			return err
		}
		if checkout, err = p.Repo.In(ctx, holder); err != nil {
			return err
		}
		if moved, err = p.moveTargetFiles(ctx, checkout, result); err != nil {
			return err
		}
	}
	failpoint.Reached("land")
	ctx = proc.Uninterruptible(ctx)
	err = p.Repo.MoveBranch(ctx, p.Target, p.TargetRevision, result, why)
	if err == nil {
		return nil
	}
	if moved {
		if failure := checkout.MoveFiles(ctx, result, p.TargetRevision); failure != nil {
			const message = "%s could not be moved, and its files could not be put back: %w"
			return fault.Failed("target-moved", message, p.Target, errors.Join(err, failure)).
				Next("see `git -C %s status`", text.ShellQuote(holder.Path))
		}
	}
	return fault.Refused("target-moved", "%s could not be moved: %w", p.Target, err).
		Next("review it again: %s", p.command("compare"))
}

// checkMain refuses a main worktree whose files git would not move.
func (p *Plan) checkMain(holder git.Worktree) error {
	switch {
	case holder.Admin != p.Repo.GitDir:
		return nil
	case p.Repo.Bare():
		return p.Repo.WronglyBare()
	case p.Repo.MainCheckout() == "":
		const message = "%s is checked out in the main worktree, and git does not record where that is"
		return fault.Refused("target-unknown", message, p.Target).Next("run the command from inside it")
	}
	return nil
}

// moveTargetFiles brings the target's checkout to the result, and reports whether that changed it.
func (p *Plan) moveTargetFiles(ctx context.Context, checkout git.Client, result git.OID) (moved bool, err error) {
	dirty := func(what string, items []string) error {
		where := text.Tilde(checkout.WorkTree)
		return fault.Refused("target-dirty", "%s is checked out in %s, which %s", p.Target, where, what).
			Naming(items).Next("commit, stash or finish that, and run the command again")
	}
	operation, err := checkout.Operation(ctx)
	if err != nil {
		return false, err
	}
	if operation != "" {
		return false, dirty("is in the middle of a "+operation, nil)
	}
	status, err := checkout.UserStatus(ctx)
	if err != nil {
		return false, err
	}
	if len(status.Changes) > 0 {
		staged, err := checkout.IndexIs(ctx, result)
		if err != nil {
			return false, err
		}
		edited := slices.ContainsFunc(status.Changes, func(c git.Change) bool { return c.Unstaged != '.' })
		if staged && !edited {
			// An integration was killed after it moved the files, so only the branch is left to move.
			return false, nil
		}
		var paths []string
		for _, change := range status.Changes {
			paths = append(paths, change.Path)
		}
		return false, dirty("has changes that are not committed", paths)
	}
	if err := refuseOverwrite(ctx, checkout, p.TargetRevision, result); err != nil {
		return false, err
	}
	if err := checkout.MoveFiles(proc.Uninterruptible(ctx), p.TargetRevision, result); err != nil {
		after, _ := checkout.UserStatus(ctx)
		if len(after.Changes) == 0 && len(after.Untracked) == len(status.Untracked) { // git changed nothing
			return false, dirty("cannot follow: "+err.Error(), nil)
		}
		return false, err
	}
	return true, nil
}
