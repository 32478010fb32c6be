package review

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
)

// Strategy is how work goes into the target.
type Strategy string

// The strategies.
const (
	Adopt  Strategy = "adopt"  // fast-forward
	Apply  Strategy = "apply"  // cherry-pick, in order
	Merge  Strategy = "merge"  // a merge commit
	Squash Strategy = "squash" // one commit
)

// Strategies lists them all.
var Strategies = []Strategy{Adopt, Apply, Merge, Squash}

// Integrate works the plan out again and, if it is the approved one, moves the target to the
// result, which it returns. The result is built first, away from any checkout.
// The message is that of a squash, or "".
func (s Subject) Integrate(
	ctx context.Context, how Strategy, message string, approval Approval,
) (*Plan, git.OID, error) {
	lock, err := s.Dirs.Lock(ctx, "integrate-"+state.Key(s.Repo.GitDir))
	if err != nil {
		return nil, "", err
	}
	defer lock.Release()
	p, err := s.Compare(ctx)
	if err != nil {
		return nil, "", err
	}
	if err := p.CheckIntegration(how, approval); err != nil {
		return nil, "", err
	}
	result, err := p.buildResult(ctx, how, message)
	if err != nil {
		return nil, "", err
	}
	if err := p.bringSubmoduleCommits(ctx); err != nil {
		return nil, "", err
	}
	if how == Apply || how == Squash {
		if err := p.noteLanding(result); err != nil {
			return nil, "", err
		}
	}
	if err := p.moveTarget(ctx, result, fmt.Sprintf("worktree-care: %s %s", how, p.label())); err != nil {
		return nil, "", err
	}
	err = p.updateRecord(ctx, func(r *task.Record) {
		r.State = task.Integrated
		r.StateHead = p.Candidate
	})
	return p, result, err
}

// buildResult returns the commit that the target is to move to.
func (p *Plan) buildResult(ctx context.Context, how Strategy, message string) (git.OID, error) {
	switch how {
	case Apply:
		return p.cherryPick(ctx)
	case Merge:
		return p.merge(ctx)
	case Squash:
		return p.squash(ctx, message)
	default:
		return p.Candidate, nil
	}
}

func (p *Plan) label() string { return cmp.Or(p.Head.Branch, p.Candidate.Short()) }

// CheckIntegration gives the refusals that need no more than the plan.
func (p *Plan) CheckIntegration(how Strategy, approval Approval) error {
	if err := p.check(approval); err != nil {
		return err
	}
	switch {
	case len(p.Commits) == 0:
		return p.nothingError()
	case len(p.Conflicts) > 0:
		return p.conflictError(p.Conflicts)
	case how == Adopt && p.Drift():
		return fault.Refused("drift", "%s has moved on, so it cannot be fast-forwarded", p.Target).
			Next("use apply, merge or squash, or first: %s", p.Approved("rebase", "start"))
	case !p.Validated:
		return fault.Refused("not-validated", "this candidate has not passed a validation").
			Next("%s", p.validateCommand())
	}
	return nil
}

func (p *Plan) nothingError() error {
	return fault.Refused("nothing-to-integrate", "%s has nothing that %s lacks", p.label(), p.Target).
		Next("commit work there, or end it: %s", p.endCommand())
}

// endCommand spells what ends the worktree. Only one with a record has a task to finish.
func (p *Plan) endCommand() string {
	if p.Record == nil {
		return p.subject.Command("remove")
	}
	return p.subject.Command("finish")
}

func (p *Plan) conflictError(paths []string) error {
	return fault.Refused("conflict", "%s conflicts with %s", p.label(), p.Target).
		Naming(paths).Next("resolve it on top of %s: %s", p.Target, p.Approved("rebase", "start"))
}

func (p *Plan) mergeTrees(ctx context.Context, ours, theirs git.OID) (git.OID, error) {
	merge, err := p.Repo.MergeTree(ctx, ours, theirs)
	if err == nil && !merge.Clean {
		err = p.conflictError(merge.Conflicts)
	}
	return merge.Tree, err
}

// mergedTree is the target with the candidate's work since Base.
func (p *Plan) mergedTree(ctx context.Context) (git.OID, error) {
	target, err := p.mergeSide(ctx, p.Repo.Client)
	if err != nil {
		return "", err
	}
	return p.mergeTrees(ctx, target, p.Candidate)
}

func (p *Plan) merge(ctx context.Context) (git.OID, error) {
	tree, err := p.mergedTree(ctx)
	if err != nil {
		return "", err
	}
	message := fmt.Sprintf("Merge %s into %s\n", p.label(), p.Target)
	return p.Repo.NewCommit(ctx, tree, []git.OID{p.TargetRevision, p.Candidate}, message)
}

// cherryPick copies the commits onto the target, and leaves out one whose change is there already.
func (p *Plan) cherryPick(ctx context.Context) (git.OID, error) {
	tip := p.TargetRevision
	tree, err := p.Repo.Resolve(ctx, string(tip)+"^{tree}")
	if err != nil {
		return "", err
	}
	for _, commit := range p.Commits {
		if len(commit.Parents) != 1 {
			return "", fault.Refused("has-merge", "%s is a merge, which cannot be applied", commit.ID.Short()).
				Next("%s", p.Approved("integrate", string(Merge)))
		}
		// With our tree on the commit's parent, that parent is the merge base, as in a cherry-pick.
		ours, err := p.Repo.WriteCommit(ctx, tree, commit.Parents, time.Time{}, "pick")
		if err != nil {
			return "", err
		}
		picked, err := p.mergeTrees(ctx, ours, commit.ID)
		if err != nil {
			return "", err
		}
		if picked == tree {
			continue
		}
		tip, err = p.Repo.CopyCommit(ctx, commit.ID, picked, tip)
		if err != nil {
			return "", err
		}
		tree = picked
	}
	if tip == p.TargetRevision {
		return "", p.nothingError()
	}
	return tip, nil
}
