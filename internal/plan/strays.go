package plan

import (
	"context"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/lookup"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
)

// SurveyForRemoval is surveyNamed for names that may be those of strays.
func (s *Planner) SurveyForRemoval(
	ctx context.Context, sc scope.Scope, names []string, mode policy.Mode,
) (Survey, error) {
	var targets []lookup.Target
	var strays []inventory.Stray
	for _, name := range names {
		t, findErr := s.finder.Find(ctx, sc, name)
		// The record of a managed worktree that git has forgotten goes by the same path as its folder.
		mayBeStray := fault.Is(findErr, archive.NotFound) || (t.Lost != nil && mode == policy.Forced)
		var matches []inventory.Stray
		if mayBeStray {
			matches = s.finder.StraysNamed(ctx, sc, name)
		}
		switch {
		case len(matches) > 1:
			paths := lists.Map(matches, func(stray inventory.Stray) string { return stray.Path })
			return Survey{}, fault.Usage("ambiguous", "%q matches more than one stray", name).
				Naming(paths).Next("name one by its full path")
		case len(matches) == 1 && !slices.Contains(strays, matches[0]):
			strays = append(strays, matches[0])
		case len(matches) == 1:
		case findErr != nil:
			return Survey{}, findErr
		default:
			targets = append(targets, t)
		}
	}
	found, err := s.SurveyTargets(ctx, mode, targets...)
	found.Linked = append(found.Linked, s.assessStrays(ctx, strays, mode)...)
	return found, err
}

func (s *Planner) assessStrays(ctx context.Context, strays []inventory.Stray, mode policy.Mode) []reclaim.Assessment {
	scanned := inventory.Scanner{Dirs: s.run.Dirs}.ScanStrays(ctx, strays)
	assessed := lists.Map(scanned, func(w *inventory.Worktree) reclaim.Assessment { return s.Assess(ctx, w, nil, mode) })
	reclaim.Weigh(assessed)
	return assessed
}

func (s *Planner) inspectStray(ctx context.Context, gitDir, path string, mode policy.Mode) (reclaim.Assessment, error) {
	w := inventory.Scanner{Dirs: s.run.Dirs}.InspectStray(ctx, gitDir, path)
	if w == nil {
		return reclaim.Assessment{}, reclaim.ErrGone
	}
	return s.Assess(ctx, w, nil, mode), ctx.Err()
}
