package plan

import (
	"context"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
)

// inspector is how reclaim reads things again under its locks.
type inspector struct{ s *Planner }

// Inspector is for the engine.
func (s *Planner) Inspector() reclaim.Inspector { return inspector{s} }

func (i inspector) Inspect(
	ctx context.Context, gitDir string, w git.Worktree, mode policy.Mode,
) (reclaim.Assessment, error) {
	if w.Admin == "" {
		return i.s.inspectStray(ctx, gitDir, w.Path, mode)
	}
	repo, err := inventory.Open(ctx, gitDir)
	if err != nil {
		return reclaim.Assessment{}, err
	}
	if path, err := git.WorktreeOf(w.Admin); err != nil || path != w.Path {
		return reclaim.Assessment{}, reclaim.ErrGone
	}
	record, err := task.Of(repo.Repo, w)
	if err != nil {
		return reclaim.Assessment{}, err
	}
	facts := inventory.Scanner{Dirs: i.s.run.Dirs}.Inspect(ctx, repo, w)
	return i.s.Assess(ctx, facts, record, mode), ctx.Err()
}

func (i inspector) Catalog(ctx context.Context) archive.Catalog {
	return i.s.archives.ListNear(ctx, ".")
}
