package task

import (
	"context"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/merged"
)

// BuildsOn reports whether an open task or another branch rests on the branch of a worktree that has just gone.
func BuildsOn(ctx context.Context, w *inventory.Worktree) (bool, error) {
	branch := w.Head.Branch
	records, err := Store{GitDir: w.Repo.GitDir}.All()
	isForBranch := func(m *Managed) bool { return string(m.Target) == branch && !m.TaskState.Ended() }
	if err != nil || slices.ContainsFunc(records, isForBranch) {
		return err == nil, err
	}
	for _, other := range w.Repo.Config.Subsections("branch") {
		isLocal := w.Repo.Config.String("branch."+other+".remote", "") == "."
		if isLocal && w.Repo.Config.String("branch."+other+".merge", "") == git.BranchPrefix+branch {
			return true, nil
		}
	}
	// Every later branch has the commits of one that was merged, so only a reflog tells what was stacked on it.
	if w.Landed == merged.ByMerge {
		return isStartOfAWorktree(ctx, w.Repo, branch)
	}
	containing, err := w.Repo.RefsWith(ctx, w.Head.Commit, git.BranchPrefix)
	return len(containing) > 1, err
}

func isStartOfAWorktree(ctx context.Context, repo *inventory.Repository, branch string) (bool, error) {
	worktrees, err := repo.Worktrees()
	if err != nil {
		return false, err
	}
	for _, w := range worktrees {
		other := repo.BranchOf(ctx, w)
		if other == "" {
			continue
		}
		log, err := repo.BranchLog(ctx, other)
		if err != nil {
			return false, err
		}
		if len(log) > 0 && git.StartOf(log[0]) == branch {
			return true, nil
		}
	}
	return false, nil
}
