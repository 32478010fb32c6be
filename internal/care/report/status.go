package report

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"worktree-care/internal/document"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/lists"
	"worktree-care/internal/lookup"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// StatusResponse is one worktree, with the facts behind its verdict.
type StatusResponse struct {
	document.Worktree

	LocalPaths     []string                `json:"-"` // the first few changed and untracked files
	Bases          []string                `json:"-"`
	ActivitySource string                  `json:"-"` // what LastActivity is the time of
	BuildFolders   []inventory.BuildFolder `json:"-"` // the biggest first
	Disk           Disk                    `json:"-"`
	Items          []string                `json:"-"` // the paths or processes that the verdict is about
	OtherFindings  []Finding               `json:"-"`
}

// Finding is a reason for keeping a worktree that is not the one which decided.
type Finding struct {
	Reason policy.Reason
	Detail string
}

// Status changes nothing.
func (s *Service) Status(ctx context.Context, request lookup.Named) (*StatusResponse, error) {
	if err := s.run.BeginLooking(ctx); err != nil {
		return nil, err
	}
	t, err := s.finder.FindNamed(ctx, request)
	if err != nil {
		return nil, err
	}
	found, err := s.planner.SurveyTargets(ctx, policy.Pass, t)
	if err != nil {
		return nil, err
	}
	if t.Lost != nil {
		response := &StatusResponse{Worktree: worktreeOfRecord(found.Lost[0])}
		response.addFindings(found.Lost[0].Facts)
		return response, nil
	}

	a, err := s.planner.WeighWithSiblings(ctx, t.Repo, found.Linked[0])
	if err != nil {
		return nil, err
	}
	w := a.Worktree
	response := &StatusResponse{
		Worktree:       document.WorktreeOf(a, nil),
		LocalPaths:     w.LocalPaths,
		Bases:          lists.Map(w.Branches.Bases, func(base merged.Base) string { return base.Name }),
		ActivitySource: w.ActivitySource,
		BuildFolders:   w.AllBuildFolders(),
		Disk:           s.diskOf(w.Disk, w.Settings),
	}
	slices.SortFunc(response.BuildFolders, func(a, b inventory.BuildFolder) int { return cmp.Compare(b.Bytes, a.Bytes) })
	response.addFindings(w.Facts)
	return response, nil
}

func (r *StatusResponse) addFindings(facts policy.Facts) {
	r.Items = facts.Findings[r.Reason].Items
	for _, reason := range slices.Sorted(maps.Keys(facts.Findings)) {
		if reason != r.Reason {
			r.OtherFindings = append(r.OtherFindings, Finding{Reason: reason, Detail: facts.Findings[reason].Detail})
		}
	}
}

func worktreeOfRecord(lost plan.LostRecord) document.Worktree {
	path := lookup.PathOfRecord(lost.Record)
	out := document.Worktree{
		Path:           text.Raw(path),
		Repository:     text.Raw(lost.Repo.Path),
		Branch:         text.OrNil(string(lost.Record.Branch)),
		SparsePatterns: []text.Raw{},
		Submodules:     []text.Raw{},
		BuildOutput:    []text.Raw{},
		Trimmed:        []text.Raw{},
		Pressure:       lost.Pressure,
		Record:         document.RecordOf(lost.Record),
		Name:           scope.FolderName(text.Raw(path), text.Raw(lost.Repo.Path)),
		StaysAs:        lost.Verdict.Reason,
		Checkout:       git.Head{Branch: string(lost.Record.Branch)},
	}
	out.SetVerdict(lost.Verdict)
	return out
}
