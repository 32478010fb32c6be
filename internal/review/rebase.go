package review

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Rebased is where a rebase stands.
type Rebased struct {
	Head      git.OID
	Conflicts []string // if any, it is paused
}

// CheckRebase gives the refusals that need no more than the plan.
func (p *Plan) CheckRebase(approval Approval) error { return p.check(approval) }

// StartRebase replays the candidate onto the target, if the plan is the approved one.
// A conflict pauses it, and is returned as an error too.
func (s Subject) StartRebase(ctx context.Context, approval Approval) (*Rebased, error) {
	p, err := s.Compare(ctx)
	if err == nil {
		err = p.check(approval)
	}
	if err != nil {
		return nil, err
	}
	passed := []git.OID{p.TargetRevision} // every tree that the files will go through
	for _, commit := range p.Commits {
		passed = append(passed, commit.ID)
	}
	if err := refuseOverwrite(ctx, p.Repo.Client, p.Path, p.Candidate, passed...); err != nil {
		return nil, err
	}
	rebased, err := p.afterRebase(ctx, p.Git.Rebase(context.WithoutCancel(ctx), p.TargetRevision), p.TargetRevision)
	if rebased == nil && git.OperationIn(p.Admin) == "rebase" { // it stopped for something other than a conflict
		err = errors.Join(err, p.Git.AbortRebase(context.WithoutCancel(ctx)))
	}
	return rebased, err
}

// ContinueRebase goes on once every conflict is resolved and staged.
func (s Subject) ContinueRebase(ctx context.Context) (*Rebased, error) {
	p, err := s.rebasing(ctx)
	if err != nil {
		return nil, err
	}
	if paths, err := p.unresolved(ctx); err != nil {
		return nil, err
	} else if len(paths) > 0 {
		return nil, fault.Refused("conflict", "some conflicts are not resolved yet").Naming(paths).Next("%s", p.resolveHint())
	}
	onto := git.RebaseOnto(p.Admin)
	return p.afterRebase(ctx, p.Git.ContinueRebase(context.WithoutCancel(ctx)), onto)
}

// AbortRebase gives the candidate back as it was.
func (s Subject) AbortRebase(ctx context.Context) (*Rebased, error) {
	p, err := s.rebasing(ctx)
	if err != nil {
		return nil, err
	}
	return p.afterRebase(ctx, p.Git.AbortRebase(context.WithoutCancel(ctx)), "")
}

func (s Subject) rebasing(ctx context.Context) (*Plan, error) {
	p, err := s.read(ctx)
	if err == nil && git.OperationIn(s.Admin) != "rebase" {
		err = fault.Refused("no-rebase", "no rebase is under way in %s", text.Tilde(s.Path)).Next("%s", p.command("compare"))
	}
	return p, err
}

func (p *Plan) unresolved(ctx context.Context) (paths []string, err error) {
	index, err := p.Git.Index(ctx)
	for _, e := range index {
		if e.Stage != 0 {
			paths = append(paths, e.Path)
		}
	}
	return slices.Compact(paths), err
}

func (p *Plan) resolveHint() string {
	return "resolve them in " + text.Tilde(p.Path) + " and `git add` them, then `" + text.Command("rebase", p.name(), "continue") +
		"`; or give up: " + text.Command("rebase", p.name(), "abort")
}

// afterRebase records where git's rebase, which ended with outcome, has left the worktree.
func (p *Plan) afterRebase(ctx context.Context, outcome error, newBase git.OID) (*Rebased, error) {
	ctx = context.WithoutCancel(ctx)
	conflicts, err := p.unresolved(ctx)
	if err != nil || (outcome != nil && len(conflicts) == 0) {
		return nil, cmp.Or(outcome, err)
	}
	head, err := p.Git.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	err = p.update(ctx, func(r *task.Record) {
		if r.State, r.Conflicts = task.Active, text.Raws(conflicts); len(conflicts) > 0 {
			r.State = task.Conflict
		} else if newBase.Valid() {
			r.Base = newBase
		}
	})
	if err == nil && len(conflicts) > 0 {
		err = fault.Failed("conflict", "the rebase is paused at a conflict").Naming(conflicts).Next("%s", p.resolveHint())
	}
	return &Rebased{Head: head, Conflicts: conflicts}, err
}
