package managed

import (
	"context"

	"worktree-care/internal/fault"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lookup"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// managed is the record that a command is about.
type managed struct {
	repo    *inventory.Repository
	record  *task.Managed // nil only from findWithRecord
	path    string
	verdict policy.Verdict
	linked  *reclaim.Assessment // nil if git lists no worktree for it
}

// findManaged refuses a worktree that has no record. Verb is the command.
func (s *Service) findManaged(ctx context.Context, named lookup.Named, verb string) (managed, error) {
	m, err := s.findWithRecord(ctx, named)
	if err == nil && m.record == nil {
		return m, fault.Refused("unmanaged", "%s has no record, so there is nothing to %s", text.Tilde(m.path), verb).
			Next("take it under management first: %s", text.Command("new", "--attach", m.path))
	}
	return m, err
}

// findWithRecord finds a worktree, and its record if it has one.
func (s *Service) findWithRecord(ctx context.Context, named lookup.Named) (managed, error) {
	t, err := s.finder.FindNamed(ctx, named)
	if err != nil {
		return managed{}, err
	}
	if t.Lost != nil {
		verdict := s.planner.AssessRecord(t.Repo, t.Lost, policy.Pass).Verdict
		return managed{repo: t.Repo, record: t.Lost, path: t.Path(), verdict: verdict}, nil
	}
	found, err := s.planner.SurveyTargets(ctx, policy.ByHand, t)
	if err != nil {
		return managed{}, err
	}
	a := found.Linked[0]
	return managed{repo: t.Repo, record: a.Record, path: t.Path(), verdict: a.Verdict, linked: &a}, nil
}
