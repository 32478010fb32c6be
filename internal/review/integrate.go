package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Strategy is how work goes into the target.
type Strategy string

// The strategies.
const (
	Adopt Strategy = "adopt" // fast-forward
	Apply Strategy = "apply" // cherry-pick, in order
	Merge Strategy = "merge" // a merge commit
)

// Integrate works the plan out again and, if it is the approved one, moves the target to the
// result, which it returns. The result is built first, away from any checkout.
func (s Subject) Integrate(ctx context.Context, how Strategy, approval Approval) (*Plan, git.OID, error) {
	lock, err := s.Dirs.Lock(ctx, "integrate-"+state.Key(s.Repo.GitDir))
	if err != nil {
		return nil, "", err
	}
	defer lock.Release()
	p, err := s.Compare(ctx)
	if err == nil {
		err = p.CheckIntegration(how, approval)
	}
	if err != nil {
		return nil, "", err
	}
	result := p.Candidate
	switch how {
	case Apply:
		result, err = p.pick(ctx)
	case Merge:
		result, err = p.merge(ctx)
	case Adopt:
	}
	if err == nil {
		err = p.land(ctx, result, fmt.Sprintf("worktree-care: %s %s", how, p.label()))
	}
	if err != nil {
		return nil, "", err
	}
	return p, result, p.update(ctx, func(r *task.Record) { r.State, r.StateHead = task.Integrated, p.Candidate })
}

func (p *Plan) label() string { return cmp.Or(p.Head.Branch, p.Candidate.Short()) }

// CheckIntegration gives the refusals that need no more than the plan.
func (p *Plan) CheckIntegration(how Strategy, approval Approval) error {
	switch err := p.check(approval); {
	case err != nil:
		return err
	case len(p.Commits) == 0:
		return p.nothingError()
	case len(p.Conflicts) > 0:
		return p.conflictError(p.Conflicts)
	case how == Adopt && p.Drift():
		return fault.Refused("drift", "%s has moved on, so it cannot be fast-forwarded", p.Target).Next("use apply or merge, or first: %s", p.Approved("rebase", "start"))
	case !p.Validated:
		return fault.Refused("not-validated", "this candidate has not passed a validation").Next("%s", p.validation())
	}
	return nil
}

func (p *Plan) nothingError() error {
	return fault.Refused("nothing-to-integrate", "%s has nothing that %s lacks", p.label(), p.Target).Next("commit work there, or end it: %s", text.Command("finish", p.name()))
}

func (p *Plan) conflictError(paths []string) error {
	return fault.Refused("conflict", "%s conflicts with %s", p.label(), p.Target).Naming(paths).Next("resolve it on top of %s: %s", p.Target, p.Approved("rebase", "start"))
}

func (p *Plan) mergeTrees(ctx context.Context, ours, theirs git.OID) (git.OID, error) {
	merge, err := p.Repo.MergeTree(ctx, ours, theirs)
	if err == nil && !merge.Clean {
		err = p.conflictError(merge.Conflicts)
	}
	return merge.Tree, err
}

func (p *Plan) merge(ctx context.Context) (git.OID, error) {
	tree, err := p.mergeTrees(ctx, p.TargetRevision, p.Candidate)
	if err != nil {
		return "", err
	}
	return p.Repo.NewCommit(ctx, tree, []git.OID{p.TargetRevision, p.Candidate}, fmt.Sprintf("Merge %s into %s\n", p.label(), p.Target))
}

// pick leaves out a commit whose change the target has already.
func (p *Plan) pick(ctx context.Context) (git.OID, error) {
	tip := p.TargetRevision
	tree, err := p.Repo.Resolve(ctx, string(tip)+"^{tree}")
	if err != nil {
		return "", err
	}
	for _, commit := range p.Commits {
		if len(commit.Parents) != 1 {
			return "", fault.Refused("has-merge", "%s is a merge, which cannot be applied", commit.ID.Short()).Next("%s", p.Approved("integrate", string(Merge)))
		}
		// With our tree on the commit's parent, that parent is the merge base, as in a cherry-pick.
		ours, err := p.Repo.WriteCommit(ctx, tree, commit.Parents, time.Time{}, "pick")
		if err != nil {
			return "", err
		}
		picked, err := p.mergeTrees(ctx, ours, commit.ID)
		if err == nil && picked != tree {
			tip, err = p.Repo.CopyCommit(ctx, commit.ID, picked, tip)
		}
		if tree = picked; err != nil {
			return "", err
		}
	}
	if tip == p.TargetRevision {
		return "", p.nothingError()
	}
	return tip, nil
}

// land moves the target, and the index and files of the worktree that has it checked out, if any does.
func (p *Plan) land(ctx context.Context, result git.OID, why string) error {
	holder, held, err := p.Repo.CheckedOut(ctx, p.Target, "")
	if err != nil {
		return err
	}
	var checkout git.Client
	var moved bool
	if held {
		if err := p.refuseSecondWriter(holder.Path); err != nil {
			return err
		}
		if checkout, err = p.Repo.In(ctx, holder); err != nil {
			return err
		}
		if moved, err = p.follow(ctx, checkout, result); err != nil {
			return err
		}
	}
	failpoint.Reached("land")
	ctx = proc.Uninterruptible(ctx)
	if err = p.Repo.MoveBranch(ctx, p.Target, p.TargetRevision, result, why); err == nil {
		return nil
	}
	if moved {
		if failure := checkout.MoveFiles(ctx, result, p.TargetRevision); failure != nil {
			return fault.Failed("target-moved", "%s could not be moved, and its files could not be put back: %w", p.Target, errors.Join(err, failure)).
				Next("see `git -C %s status`", text.ShellQuote(holder.Path))
		}
	}
	return fault.Refused("target-moved", "%s could not be moved: %w", p.Target, err).Next("review it again: %s", p.command("compare"))
}

// follow brings the target's checkout to the result, and reports whether that changed it.
func (p *Plan) follow(ctx context.Context, checkout git.Client, result git.OID) (moved bool, err error) {
	dirty := func(what string, items []string) error {
		return fault.Refused("target-dirty", "%s is checked out in %s, which %s", p.Target, text.Tilde(checkout.WorkTree), what).
			Naming(items).Next("commit, stash or finish that, and run the command again")
	}
	if operation, err := checkout.Operation(ctx); err != nil {
		return false, err
	} else if operation != "" {
		return false, dirty("is in the middle of a "+operation, nil)
	}
	status, err := checkout.UserStatus(ctx)
	if err != nil {
		return false, err
	}
	if len(status.Changes) > 0 {
		// An integration that was killed between the files and the branch has left just this.
		if there, err := checkout.IndexIs(ctx, result); err != nil || (there && !slices.ContainsFunc(status.Changes, func(c git.Change) bool { return c.Unstaged != '.' })) {
			return false, err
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
		if after, _ := checkout.UserStatus(ctx); len(after.Changes) == 0 && len(after.Untracked) == len(status.Untracked) {
			return false, dirty("cannot follow: "+err.Error(), nil)
		}
		return false, err
	}
	return true, nil
}
