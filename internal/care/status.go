package care

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// StatusResponse is one worktree, with the facts behind its verdict.
type StatusResponse struct {
	Worktree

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
func (s *Service) Status(ctx context.Context, request Named) (*StatusResponse, error) {
	if err := s.beginLooking(ctx); err != nil {
		return nil, err
	}
	t, err := s.findNamed(ctx, request)
	if err != nil {
		return nil, err
	}
	found, err := s.surveyTargets(ctx, policy.Pass, t)
	if err != nil {
		return nil, err
	}
	if t.lost != nil {
		response := &StatusResponse{Worktree: worktreeOfRecord(found.lost[0])}
		response.addFindings(found.lost[0].facts)
		return response, nil
	}

	a, err := s.weighWithSiblings(ctx, t.repo, found.linked[0])
	if err != nil {
		return nil, err
	}
	w := a.Worktree
	response := &StatusResponse{
		Worktree:       worktreeOf(a, nil),
		LocalPaths:     w.LocalPaths,
		Bases:          lists.Map(w.Branches.Bases, func(base inventory.Base) string { return base.Name }),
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

func worktreeOfRecord(lost lostRecord) Worktree {
	path := pathOfRecord(lost.record)
	out := Worktree{
		Path:           text.Raw(path),
		Repository:     text.Raw(lost.repo.Path),
		Branch:         text.OrNil(string(lost.record.Branch)),
		SparsePatterns: []text.Raw{},
		Submodules:     []text.Raw{},
		BuildOutput:    []text.Raw{},
		Trimmed:        []text.Raw{},
		Pressure:       lost.pressure,
		Record:         recordOf(lost.record),
		Name:           FolderName(text.Raw(path), text.Raw(lost.repo.Path)),
		StaysAs:        lost.verdict.Reason,
		Checkout:       git.Head{Branch: string(lost.record.Branch)},
	}
	out.setVerdict(lost.verdict)
	return out
}
