package care

import (
	"context"
	"slices"
	"sync"

	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// ListRequest asks for the worktrees with their verdicts.
type ListRequest struct {
	All        bool
	Repository string // a path or a remote's URL
	Selection  Selection
}

// ListResponse has the biggest gain first.
type ListResponse struct {
	Disks     []Disk        `json:"disks"`
	Worktrees []Worktree    `json:"worktrees"`
	Strays    []text.Raw    `json:"strays"`
	Overruns  []Overrun     `json:"over_budget"`
	Uncovered *Uncovered    `json:"uncovered"` // nil unless the home folder was searched
	Reset     []ResetBranch `json:"reset_branches"`
	Outcome

	Scope    Scope     `json:"-"`
	Bytes    Bytes     `json:"-"`
	Baseless []string  `json:"-"` // the repositories that have no base branch
	Expiring []Archive `json:"-"`

	AboutStrays []ListedStray `json:"-"`
}

// List changes nothing.
func (s *Service) List(ctx context.Context, request ListRequest) (*ListResponse, error) {
	if err := s.beginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.openScopeOf(ctx, request.All, request.Repository)
	if err != nil {
		return nil, err
	}
	// Both mostly wait for git, as the survey does at its start.
	var strays []ListedStray
	var expiring []Archive
	var meanwhile sync.WaitGroup
	meanwhile.Go(func() { strays = s.listStrays(ctx, sc) })
	meanwhile.Go(func() { expiring = s.soleCopiesExpiringSoon(ctx, sc) })
	found, err := s.surveySelected(ctx, sc, request.Selection, policy.Pass)
	meanwhile.Wait()
	if err != nil {
		return nil, err
	}
	response := &ListResponse{
		Disks:     s.disksOf(sc, found.linked),
		Worktrees: []Worktree{},
		Overruns:  overrunsAfter(sc, found.linked),
		Outcome:   OutcomeOf(sc.problems...),
		Scope:     sc.summary(),
		Bytes:     bytesOf(found.linked...),
		Expiring:  expiring,
	}
	names := shortNamesOf(sc.groups)
	for _, a := range found.linked {
		response.Worktrees = append(response.Worktrees, worktreeOf(a, names))
		w := a.Worktree
		if w.Err == nil && len(w.Branches.Bases) == 0 && !slices.Contains(response.Baseless, w.Repo.Path) {
			response.Baseless = append(response.Baseless, w.Repo.Path)
		}
	}
	response.Worktrees = append(response.Worktrees, lists.Map(found.lost, worktreeOfRecord)...)
	response.Reset = s.resetBranches(ctx, sc, found.linked)
	response.AboutStrays = strays
	response.Strays = lists.Map(response.AboutStrays, func(stray ListedStray) text.Raw { return stray.Path })
	if sc.current == "" && request.Repository == "" && !request.Selection.Narrows() {
		response.Uncovered = s.findUncovered(ctx, sc)
	}
	return response, ctx.Err()
}
