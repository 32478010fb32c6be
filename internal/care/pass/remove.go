package pass

import (
	"context"
	"slices"
	"strings"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/invocation"
	"worktree-care/internal/lists"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// RemoveRequest names worktrees, or selects them.
type RemoveRequest struct {
	Worktrees  []string
	Selection  plan.Selection
	All        bool
	Repository string // a path or a remote's URL
	DryRun     bool
	Force      bool
	Stop       bool // end the user's processes that hold something there
}

// Remove archives and removes worktrees now, whatever the waits. Each one that stays is a problem.
func (s *Service) Remove(ctx context.Context, request RemoveRequest) (*Response, error) {
	if err := s.run.BeginActingUnless(ctx, request.DryRun); err != nil {
		return nil, err
	}
	sc, err := s.scopes.OpenRepository(ctx, request.All, request.Repository)
	if err != nil {
		return nil, err
	}
	p := pass{scope: sc, mode: policy.ByHand, dryRun: request.DryRun, wanted: request.Selection}
	if request.Force {
		p.mode = policy.Forced
	}
	p.survey = func() (plan.Survey, error) { return s.surveyForRemoval(ctx, sc, request, p.mode) }
	p.problems = func(results []Result) []error {
		refusals := refusalsOf("remove", policy.Remove, results)
		if request.Selection.Narrows() { // a repository that cannot be read may have more that fits
			return slices.Concat(sc.Problems, refusals)
		}
		return refusals
	}
	return s.runPass(ctx, p)
}

func (s *Service) surveyForRemoval(
	ctx context.Context, sc scope.Scope, request RemoveRequest, mode policy.Mode,
) (found plan.Survey, err error) {
	switch {
	case request.Selection.Narrows() == (len(request.Worktrees) > 0):
		const message = "remove needs either WORKTREE... or flags that select worktrees, such as --merged or --task"
		err = invocation.Usage("remove", message)
	case request.Selection.Narrows():
		found, err = s.surveyForBulkRemoval(ctx, sc, request, mode)
	default:
		found, err = s.planner.SurveyForRemoval(ctx, sc, request.Worktrees, mode)
	}
	if err == nil && request.Stop {
		found.Linked = lists.Map(found.Linked, func(a reclaim.Assessment) reclaim.Assessment { return a.WithStop(true) })
		reclaim.Weigh(found.Linked)
	}
	return found, err
}

// surveyForBulkRemoval refuses a selection that is likely to take more than was meant.
func (s *Service) surveyForBulkRemoval(
	ctx context.Context,
	sc scope.Scope,
	request RemoveRequest,
	mode policy.Mode,
) (plan.Survey, error) {
	wanted := request.Selection
	oneRepository := len(sc.Groups) == 1 && (!sc.All || request.Repository != "")
	switch {
	case wanted.Unmanaged && !oneRepository:
		return plan.Survey{}, fault.Usage("usage", "remove --unmanaged works on one repository at a time").
			Next("run it inside one, or name it with --repo PATH")
	case wanted.Unmanaged && !request.Force:
		return plan.Survey{}, fault.Refused("needs-force",
			"remove --unmanaged takes worktrees that were made by other means").
			Next("see them with `%s`, then add --force", text.Command("list", "--unmanaged"))
	}
	found, err := s.planner.SurveySelected(ctx, sc, wanted, mode)
	if err != nil {
		return plan.Survey{}, err
	}
	// A label that matches nothing is likely a slip. To have nothing merged or old is the usual case.
	if found.Size() == 0 && !wanted.UsesFacts() {
		return plan.Survey{}, fault.Usage(archive.NotFound, "no worktree matches that selection").
			Next("see what there is: %s", text.Command("list", "--all"))
	}
	workspaces := found.Workspaces()
	if len(workspaces) > 1 && wanted.Labels.HasTask() && wanted.Labels.Workspace == "" {
		return plan.Survey{}, fault.Refused("spans-workspaces", "that selection spans %d workspaces", len(workspaces)).
			Naming(workspaces).Next("name one with --workspace")
	}
	return found, nil
}

// refusalsOf has an error for each worktree that a guard kept from the wanted action. Exit code 3 says
// that nothing changed, so beside a removal or a trim, a refusal is a failure.
func refusalsOf(verb string, wanted policy.Action, results []Result) []error {
	changed := slices.ContainsFunc(results, Result.changedSomething)
	var problems []error
	for _, result := range results {
		if result.Action == wanted || result.Failure != nil {
			continue
		}
		verdict := result.verdict
		if wanted == policy.Remove && result.recordID != "" && verdict.Reason == policy.Locked {
			verdict.Next += "; or only keep a copy: " + text.Command("archive", result.recordID)
		}
		refusal := reclaim.Refusal(verb, string(result.Path), verdict)
		if result.stopAsked && verdict.Reason != policy.Process { // the next try needs that flag too
			withStop := text.Command("remove", "--stop", "--force")
			refusal.Hint = strings.Replace(refusal.Hint, text.Command("remove", "--force"), withStop, 1)
		}
		if changed {
			refusal.Kind = fault.KindFailed
		}
		problems = append(problems, refusal)
	}
	return problems
}
