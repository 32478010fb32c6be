package pass

import (
	"context"
	"slices"

	"worktree-care/internal/invocation"
	"worktree-care/internal/lists"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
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
	p := pass{scope: sc, mode: policy.TrimAll, dryRun: request.DryRun, wanted: request.Selection}
	if !named {
		p.survey = func() (plan.Survey, error) { return s.planner.SurveySelected(ctx, sc, request.Selection, p.mode) }
		p.problems = func([]Result) []error { return sc.Problems }
		return s.runPass(ctx, p)
	}
	p.mode = policy.TrimNamed
	p.survey = func() (plan.Survey, error) { return s.planner.SurveyNamed(ctx, sc, request.Worktrees, p.mode) }
	p.problems = func(results []Result) []error {
		hadOutput := lists.Filter(results, func(r Result) bool { return !r.HadNothingToTrim() })
		return slices.Concat(sc.Problems, refusalsOf("trim", policy.Trim, hadOutput))
	}
	return s.runPass(ctx, p)
}
