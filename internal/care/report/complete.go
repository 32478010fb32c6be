package report

import (
	"context"
	"maps"
	"slices"

	"worktree-care/internal/scope"
	"worktree-care/internal/task"
)

// NameKinds says what an argument may name.
type NameKinds struct {
	Worktrees       bool
	ArchiveIDs      bool
	ArchiveBranches bool
}

// Names lists what a shell may complete an argument to. Some names may be empty, or come twice.
func (s *Service) Names(ctx context.Context, kinds NameKinds) []string {
	sc, err := s.scopes.Read(ctx, false)
	if err != nil {
		return nil
	}
	var names []string
	if kinds.Worktrees {
		names = slices.Collect(maps.Values(scope.ShortNamesOf(sc.Groups)))
		for _, g := range sc.Groups {
			for _, w := range g.Worktrees {
				names = append(names, g.Repo.BranchOf(ctx, w), task.RecordIDOf(w))
			}
		}
	}
	if !kinds.ArchiveIDs {
		return names
	}
	for _, a := range sc.ArchivesIn(s.archives.List(ctx, sc)) {
		names = append(names, a.ID)
		if kinds.ArchiveBranches {
			names = append(names, string(a.Branch))
		}
	}
	return names
}
