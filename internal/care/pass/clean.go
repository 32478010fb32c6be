package pass

import (
	"context"
	"slices"

	"worktree-care/internal/catalog"
	"worktree-care/internal/document"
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
	p := pass{dryRun: request.DryRun, free: request.Free, names: scope.ShortNamesOf(sc.Groups)}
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
		found, confirmed, err = pick(request.Pick, found, p.names)
		if err != nil {
			return nil, err
		}
		if !confirmed {
			response := newResponse(nil, nil, false)
			response.NotRun = "the list was closed"
			return response, nil
		}
	}
	var expired []catalog.Dated
	if len(request.Worktrees) == 0 && !request.TrimOnly && request.Pick == nil {
		expired = s.archives.Expire(ctx, s.archives.WithExpiry(ctx, sc.AllIn(s.archives.List(ctx, sc))), request.DryRun)
	}
	if !request.DryRun {
		s.archives.SweepStores(ctx, sc)
	}
	results, err := s.runPass(ctx, p, found)
	if !request.DryRun {
		s.archives.TidyStores(ctx, sc)
	}
	if err != nil && len(results) == 0 {
		return nil, err
	}
	response := newResponse(results, expired, request.DryRun)
	response.Outcome = document.OutcomeOf(slices.Concat(sc.Problems, FailuresOf(results), []error{err})...)
	response.Scope = sc.Summary()
	if len(request.Worktrees) == 0 && !request.TrimOnly && request.Pick == nil && request.Free == 0 {
		response.Overruns = plan.OverrunsAfter(sc, found.Linked)
	}
	if len(request.Worktrees) == 0 && !request.TrimOnly && request.Pick == nil && !request.DryRun {
		response.Shared = s.deduplicateInPass(ctx, sc.Groups)
	}
	return response, nil
}
