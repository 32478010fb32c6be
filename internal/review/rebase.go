package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// RebaseAction is one step of a rebase.
type RebaseAction string

// The steps.
const (
	Start    RebaseAction = "start"
	Continue RebaseAction = "continue" // once every conflict is resolved and staged
	Abort    RebaseAction = "abort"    // gives the candidate back as it was
)

// RebaseActions lists them all.
var RebaseActions = []RebaseAction{Start, Continue, Abort}

// Rebased is where a rebase stands.
type Rebased struct {
	Head      git.OID
	Conflicts []string // if any, it is paused
}

// CheckRebase gives the refusals that need no more than the plan.
func (p *Plan) CheckRebase(ctx context.Context, approval Approval) error {
	if err := p.check(approval); err != nil {
		return err
	}
	if err := p.refuseSecondWriter(p.Path); err != nil {
		return err
	}
	for _, commit := range p.Commits {
		if len(commit.Parents) < 2 {
			continue
		}
		own, err := p.changesByItself(ctx, commit)
		if err != nil {
			return err
		}
		if own {
			const message = "the merge %s has changes of its own, which a rebase would drop"
			target := text.ShellQuote(git.BranchPrefix + p.Target)
			return fault.Refused("has-merge", message, commit.ID.Short()).
				Next("merge the target into it: git -C %s merge %s", text.ShellQuote(p.Path), target)
		}
	}
	return nil
}

// changesByItself reports whether a merge commit may hold more than git would make of its parents.
func (p *Plan) changesByItself(ctx context.Context, commit git.Commit) (bool, error) {
	if len(commit.Parents) > 2 {
		return true, nil
	}
	merge, err := p.Repo.MergeTree(ctx, commit.Parents[0], commit.Parents[1])
	return merge.Tree != commit.Tree, err
}

// Rebase takes one step of a rebase: start, continue or abort. Only start needs the approval.
// A conflict pauses it, and is returned as an error too.
func (s Subject) Rebase(ctx context.Context, action RebaseAction, approval Approval) (*Rebased, error) {
	// Without the lock, a rebase that fails to start would abort one that another command began.
	lock, err := s.Dirs.Lock(ctx, "rebase-"+state.Key(s.Admin))
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if action == Start {
		return s.startRebase(ctx, approval)
	}
	p, err := s.readPausedRebase(ctx)
	if err != nil {
		return nil, err
	}
	if action == Continue {
		return p.continueRebase(ctx)
	}
	_, original := git.RebaseEnds(p.Admin)
	if err := refuseOverwrite(ctx, p.Git, p.Candidate, original); err != nil {
		return nil, err
	}
	outcome := p.Git.AbortRebase(context.WithoutCancel(ctx))
	return p.afterRebase(ctx, outcome, "")
}

func (s Subject) startRebase(ctx context.Context, approval Approval) (*Rebased, error) {
	p, err := s.Compare(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.CheckRebase(ctx, approval); err != nil {
		return nil, err
	}
	passed := []git.OID{p.TargetRevision} // every tree that the files will go through
	for _, commit := range p.Commits {
		passed = append(passed, commit.ID)
	}
	if err := refuseOverwrite(ctx, p.Git, p.Candidate, passed...); err != nil {
		return nil, err
	}
	upstream, err := p.Repo.AsIfMerged(ctx, p.TargetRevision, p.taken)
	if err != nil {
		return nil, err
	}
	failpoint.Reached("rebase")
	outcome := p.Git.Rebase(context.WithoutCancel(ctx), p.TargetRevision, upstream)
	rebased, err := p.afterRebase(ctx, outcome, p.TargetRevision)
	if rebased == nil && git.OperationIn(p.Admin) == "rebase" { // it stopped for something other than a conflict
		abortErr := p.Git.AbortRebase(context.WithoutCancel(ctx))
		err = errors.Join(err, abortErr)
	}
	return rebased, err
}

func (p *Plan) continueRebase(ctx context.Context) (*Rebased, error) {
	paths, err := p.unresolved(ctx)
	if err != nil {
		return nil, err
	}
	if len(paths) > 0 {
		return nil, fault.Refused("conflict", "some conflicts are not resolved yet").
			Naming(paths).Next("%s", p.resolveHint())
	}
	onto, original := git.RebaseEnds(p.Admin)
	commits, err := p.Repo.CommitIDs(ctx, git.Range{From: []git.OID{original}, Not: []git.OID{onto}})
	if err != nil {
		return nil, err
	}
	if err := refuseOverwrite(ctx, p.Git, p.Candidate, commits...); err != nil {
		return nil, err
	}
	outcome := p.Git.ContinueRebase(context.WithoutCancel(ctx))
	return p.afterRebase(ctx, outcome, onto)
}

// readPausedRebase reads the worktree, and refuses unless a rebase is under way that we may touch.
func (s Subject) readPausedRebase(ctx context.Context) (*Plan, error) {
	p, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	if git.OperationIn(s.Admin) != "rebase" {
		return nil, fault.Refused("no-rebase", "no rebase is under way in %s", text.Tilde(s.Path)).
			Next("%s", p.command("compare"))
	}
	return p, p.refuseSecondWriter(s.Path)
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
	return fmt.Sprintf("resolve them in %s and `git add` them, then `%s`; or give up: %s",
		text.Tilde(p.Path), p.subject.Command("rebase", "continue"), p.subject.Command("rebase", "abort"))
}

// afterRebase records where git's rebase, which ended with outcome, has left the worktree.
func (p *Plan) afterRebase(ctx context.Context, outcome error, newBase git.OID) (*Rebased, error) {
	ctx = context.WithoutCancel(ctx)
	conflicts, err := p.unresolved(ctx)
	if outcome != nil && (err != nil || len(conflicts) == 0) {
		return nil, outcome
	}
	if err != nil {
		return nil, err
	}
	head, err := p.Git.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	err = p.updateRecord(ctx, func(r *task.Record) {
		r.State = task.Active
		r.Conflicts = text.Raws(conflicts)
		if len(conflicts) > 0 {
			r.State = task.Conflict
		} else if newBase.Valid() {
			r.Base = newBase
		}
	})
	if err == nil && len(conflicts) > 0 {
		err = fault.Failed("conflict", "the rebase is paused at a conflict").
			Naming(conflicts).Next("%s", p.resolveHint())
	}
	return &Rebased{Head: head, Conflicts: conflicts}, err
}
