package pass

import (
	"context"
	"slices"

	"worktree-care/internal/document"
	"worktree-care/internal/invocation"
	"worktree-care/internal/lists"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/scope"
)

// TrimRequest names worktrees, or selects them. With neither, it is for all in the scope.
type TrimRequest struct {
	Worktrees  []string
	Selection  plan.Selection
	All        bool
	Repository string // a path or a remote's URL
	DryRun     bool
}

// Trim takes build output now, whatever the waits. A named worktree that a guard keeps is a problem.
func (s *Service) Trim(ctx context.Context, request TrimRequest) (*Response, error) {
	named := len(request.Worktrees) > 0
	if named && request.Selection.Narrows() {
		return nil, invocation.Usage("trim", "trim takes WORKTREE... or flags that select worktrees, and not both")
	}
	if err := s.run.BeginActingUnless(ctx, request.DryRun); err != nil {
		return nil, err
	}
	sc, err := s.scopes.OpenRepository(ctx, request.All, request.Repository)
	if err != nil {
		return nil, err
	}
	p := pass{mode: policy.TrimAll, dryRun: request.DryRun, names: scope.ShortNamesOf(sc.Groups), wanted: request.Selection}
	var found plan.Survey
	if named {
		p.mode = policy.TrimNamed
		found, err = s.planner.SurveyNamed(ctx, sc, request.Worktrees, p.mode)
	} else {
		found, err = s.planner.SurveySelected(ctx, sc, request.Selection, p.mode)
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
	response := newResponse(results, nil, request.DryRun)
	response.Outcome = document.OutcomeOf(slices.Concat(sc.Problems, refusals, FailuresOf(results), []error{err})...)
	response.Scope = sc.Summary()
	return response, nil
}
