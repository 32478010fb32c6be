package report

import (
	"context"
	"slices"
	"sync"

	"worktree-care/internal/catalog"
	"worktree-care/internal/document"
	"worktree-care/internal/lists"
	"worktree-care/internal/lookup"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// ListRequest asks for the worktrees with their verdicts.
type ListRequest struct {
	All        bool
	Repository string // a path or a remote's URL
	Selection  plan.Selection
}

// ListResponse has the biggest gain first.
type ListResponse struct {
	Disks     []Disk              `json:"disks"`
	Worktrees []document.Worktree `json:"worktrees"`
	Strays    []text.Raw          `json:"strays"`
	Overruns  []plan.Overrun      `json:"over_budget"`
	Uncovered *Uncovered          `json:"uncovered"` // nil unless the home folder was searched
	Reset     []ResetBranch       `json:"reset_branches"`
	document.Outcome

	Scope    scope.Summary         `json:"-"`
	Bytes    document.Bytes        `json:"-"`
	Baseless []string              `json:"-"` // the repositories that have no base branch
	Expiring []catalog.Description `json:"-"`

	AboutStrays []lookup.ListedStray `json:"-"`
}

// List changes nothing.
func (s *Service) List(ctx context.Context, request ListRequest) (*ListResponse, error) {
	if err := s.run.BeginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.scopes.OpenRepository(ctx, request.All, request.Repository)
	if err != nil {
		return nil, err
	}
	// Both mostly wait for git, as the survey does at its start.
	var strays []lookup.ListedStray
	var expiring []catalog.Description
	var meanwhile sync.WaitGroup
	meanwhile.Go(func() { strays = s.finder.ListStrays(ctx, sc) })
	meanwhile.Go(func() { expiring = s.archives.OnlyCopiesExpiringSoon(ctx, sc) })
	found, err := s.planner.SurveySelected(ctx, sc, request.Selection, policy.Pass)
	meanwhile.Wait()
	if err != nil {
		return nil, err
	}
	response := &ListResponse{
		Disks:     s.disksOf(sc, found.Linked),
		Worktrees: []document.Worktree{},
		Overruns:  plan.OverrunsAfter(sc, found.Linked),
		Outcome:   document.OutcomeOf(sc.Problems...),
		Scope:     sc.Summary(),
		Bytes:     document.BytesOf(found.Linked...),
		Expiring:  expiring,
	}
	names := scope.ShortNamesOf(sc.Groups)
	for _, a := range found.Linked {
		response.Worktrees = append(response.Worktrees, document.WorktreeOf(a, names))
		w := a.Worktree
		if w.Err == nil && len(w.Branches.Bases) == 0 && !slices.Contains(response.Baseless, w.Repo.Path) {
			response.Baseless = append(response.Baseless, w.Repo.Path)
		}
	}
	response.Worktrees = append(response.Worktrees, lists.Map(found.Lost, worktreeOfRecord)...)
	response.Reset = s.resetBranches(ctx, sc, found.Linked)
	response.AboutStrays = strays
	response.Strays = lists.Map(response.AboutStrays, func(stray lookup.ListedStray) text.Raw { return stray.Path })
	if sc.Current == "" && request.Repository == "" && !request.Selection.Narrows() {
		response.Uncovered = s.findUncovered(ctx, sc)
	}
	return response, ctx.Err()
}
