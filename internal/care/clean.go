package care

import (
	"context"
	"slices"

	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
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
func (s *Service) Clean(ctx context.Context, request CleanRequest) (*PassResponse, error) {
	if err := s.beginActingUnless(ctx, request.DryRun); err != nil {
		return nil, err
	}
	sc, err := s.openScope(ctx, request.All)
	if err != nil {
		return nil, err
	}
	p := pass{dryRun: request.DryRun, free: request.Free, names: shortNamesOf(sc.groups)}
	if request.TrimOnly {
		p.mode = policy.TrimOnly
	}
	var found survey
	if len(request.Worktrees) > 0 {
		found, err = s.surveyNamed(ctx, sc, request.Worktrees, p.mode)
		reclaim.WeighAsNamed(found.linked)
	} else {
		found, err = s.surveySelected(ctx, sc, Selection{}, p.mode)
	}
	if err != nil {
		return nil, err
	}

	if request.Pick != nil && found.size() > 0 {
		var confirmed bool
		found, confirmed, err = pick(request.Pick, found, p.names)
		if err != nil {
			return nil, err
		}
		if !confirmed {
			response := newPassResponse(nil, nil, false)
			response.NotRun = "the list was closed"
			return response, nil
		}
	}
	var expired []datedArchive
	if len(request.Worktrees) == 0 && !request.TrimOnly && request.Pick == nil {
		expired = s.expire(ctx, s.withExpiry(ctx, sc.allIn(s.catalogOf(ctx, sc))), request.DryRun)
	}
	if !request.DryRun {
		s.sweepStores(ctx, sc)
	}
	results, err := s.runPass(ctx, p, found)
	if !request.DryRun {
		s.tidyStores(ctx, sc)
	}
	if err != nil && len(results) == 0 {
		return nil, err
	}
	response := newPassResponse(results, expired, request.DryRun)
	response.Outcome = OutcomeOf(slices.Concat(sc.problems, failuresOf(results), []error{err})...)
	response.Scope = sc.summary()
	if len(request.Worktrees) == 0 && !request.TrimOnly && request.Pick == nil && request.Free == 0 {
		response.Overruns = overrunsAfter(sc, found.linked)
	}
	if len(request.Worktrees) == 0 && !request.TrimOnly && request.Pick == nil && !request.DryRun {
		response.Shared = s.shareInPass(ctx, sc.groups)
	}
	return response, nil
}
