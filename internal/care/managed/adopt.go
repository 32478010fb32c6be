package managed

import (
	"context"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
)

// adopt gives a worktree that `new` did not make a record, which holds the state of its task.
func (s *Service) adopt(ctx context.Context, a reclaim.Assessment) (*task.Managed, error) {
	w := a.Worktree
	if verdict, blocked := policy.Blocker(policy.Reviewing, policy.ByHand, w.Facts); blocked {
		return nil, reclaim.Refusal("record the task of", w.Path, verdict)
	}
	from := w.Repo.Client
	if head, _ := from.Resolve(ctx, git.HeadName); head == "" { // as in a bare clone whose default branch is gone
		from = w.Git
	}
	record, err := task.Request{Existing: w.Worktree}.Record(ctx, s.run.Dirs, w.Repo, from)
	if err != nil {
		return nil, err
	}
	record.Adopted = true
	s.run.Warn(sweepAdopted(w.Repo))
	if err := attach(w.Repo, record, w.Worktree); err != nil {
		return nil, err
	}
	return &task.Managed{Record: record}, nil
}

func sweepAdopted(repo *inventory.Repository) error {
	worktrees, err := repo.Worktrees()
	if err != nil {
		return err
	}
	return task.StoreOf(repo).SweepAdopted(worktrees)
}
