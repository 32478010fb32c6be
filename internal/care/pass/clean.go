package pass

import (
	"context"

	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
)

// CleanRequest asks for one pass by the policy.
type CleanRequest struct {
	Worktrees []string // none for all in the scope
	All       bool
	DryRun    bool
	TrimOnly  bool
	Free      int64  // stop once this many bytes are freed; 0 for no limit
	Pick      Picker // nil to go by the policy alone
}

// Clean expires archives, trims, and then archives and removes.
func (s *Service) Clean(ctx context.Context, request CleanRequest) (*Response, error) {
	if err := s.run.BeginActingUnless(ctx, request.DryRun); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, request.All)
	if err != nil {
		return nil, err
	}
	p := pass{scope: sc, dryRun: request.DryRun, free: request.Free, sweeps: true}
	if request.TrimOnly {
		p.mode = policy.TrimOnly
	}
	var found plan.Survey
	if len(request.Worktrees) > 0 {
		found, err = s.planner.SurveyNamed(ctx, sc, request.Worktrees, p.mode)
		reclaim.WeighAsNamed(found.Linked)
	} else {
		found, err = s.planner.SurveySelected(ctx, sc, plan.Selection{}, p.mode)
	}
	if err != nil {
		return nil, err
	}

	if request.Pick != nil && found.Size() > 0 {
		var confirmed bool
		found, confirmed, err = pick(request.Pick, found, scope.ShortNamesOf(sc.Groups))
		if err != nil {
			return nil, err
		}
		if !confirmed {
			response := newResponse(nil, nil, false)
			response.NotRun = "the list was closed"
			return response, nil
		}
	}
	p.survey = func() (plan.Survey, error) { return found, nil } // a bad name or a closed list has changed nothing
	p.problems = func([]Result) []error { return sc.Problems }
	isWhole := len(request.Worktrees) == 0 && !request.TrimOnly && request.Pick == nil
	if isWhole {
		p.expiring = s.archives.WithExpiry(ctx, sc.AllIn(s.archives.List(ctx, sc)))
		p.deduplicating = sc.Groups
	}
	response, err := s.runPass(ctx, p)
	if err == nil && isWhole && request.Free == 0 {
		response.Overruns = plan.OverrunsAfter(sc, found.Linked)
	}
	return response, err
}
