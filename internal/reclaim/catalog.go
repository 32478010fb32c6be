package reclaim

import (
	"context"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
)

// Catalog lists the archives in the default folder, in every folder used before, and in those that the settings name.
// Each names its worktree and its repository by where they are now.
func (e *Engine) Catalog(settings ...config.Settings) archive.Catalog {
	return e.catalogNear(context.Background(), ".", settings...)
}

// catalogNear looks around the folder near for repositories that have moved.
func (e *Engine) catalogNear(ctx context.Context, near string, settings ...config.Settings) archive.Catalog {
	roots, err := e.Dirs.ArchiveDirs().List()
	if err != nil {
		e.Warn(err)
	}
	for _, s := range append(settings, config.Settings{}) {
		roots = append(roots, e.Dirs.Archives(s.ArchiveDir))
	}
	catalog := archive.List(roots)
	catalog.Follow(ctx, e.formerHomes(), e.whereabouts(ctx, near))
	return catalog
}

// LocalWorkOf returns the newest archive of the branch that the worktree at dir has checked out,
// if that archive holds local work.
func (e *Engine) LocalWorkOf(ctx context.Context, dir string) *archive.Archive {
	gitDir, archives := inventory.GitDirAt(dir), e.Catalog().Archives
	if archives = slices.DeleteFunc(archives, func(a *archive.Archive) bool { return string(a.GitDir) != gitDir }); len(archives) == 0 {
		return nil
	}
	repo, err := git.Open(ctx, gitDir)
	if err != nil {
		return nil
	}
	branch := repo.BranchAt(ctx, dir)
	i := slices.IndexFunc(archives, func(a *archive.Archive) bool { return string(a.Branch) == branch })
	if branch == "" || i < 0 || archives[i].Work != policy.Local {
		return nil
	}
	return archives[i]
}
