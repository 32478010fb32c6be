package care

import (
	"context"
	"slices"

	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
)

// TrimRequest names worktrees, or selects them. With neither, it is for all in the scope.
type TrimRequest struct {
	Worktrees  []string
	Selection  Selection
	All        bool
	Repository string // a path or a remote's URL
	DryRun     bool
}

// Trim takes build output now, whatever the waits. A named worktree that a guard keeps is a problem.
func (s *Service) Trim(ctx context.Context, request TrimRequest) (*PassResponse, error) {
	named := len(request.Worktrees) > 0
	if named && request.Selection.Narrows() {
		return nil, usage("trim", "trim takes WORKTREE... or flags that select worktrees, and not both")
	}
	if err := s.beginActingUnless(ctx, request.DryRun); err != nil {
		return nil, err
	}
	sc, err := s.openScopeOf(ctx, request.All, request.Repository)
	if err != nil {
		return nil, err
	}
	p := pass{mode: policy.TrimAll, dryRun: request.DryRun, names: shortNamesOf(sc.groups), wanted: request.Selection}
	var found survey
	if named {
		p.mode = policy.TrimNamed
		found, err = s.surveyNamed(ctx, sc, request.Worktrees, p.mode)
	} else {
		found, err = s.surveySelected(ctx, sc, request.Selection, p.mode)
	}
	if err != nil {
		return nil, err
	}
	results, err := s.runPass(ctx, p, found)
	if err != nil && len(results) == 0 {
		return nil, err
	}
	var refusals []error
	if named {
		refusals = refusalsOf("trim", policy.Trim, lists.Filter(results, func(r Result) bool { return !r.HadNothingToTrim() }))
	}
	response := newPassResponse(results, nil, request.DryRun)
	response.Outcome = OutcomeOf(slices.Concat(sc.problems, refusals, failuresOf(results), []error{err})...)
	response.Scope = sc.summary()
	return response, nil
}
