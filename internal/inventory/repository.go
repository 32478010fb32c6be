// Package inventory gathers the facts of worktrees. It changes nothing.
package inventory

import (
	"context"
	"path/filepath"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/merged"
)

// Repository is a repository with its own settings.
type Repository struct {
	*git.Repo
	Settings config.Settings
}

// Open reads a repository by its shared git folder.
func Open(ctx context.Context, gitDir string) (*Repository, error) {
	repo, err := git.Open(ctx, gitDir)
	if err != nil {
		return nil, err
	}
	settings, err := config.Parse(repo.Config)
	if err != nil {
		return nil, err
	}
	repo.Timeout = settings.ProbeTimeout
	return &Repository{Repo: repo, Settings: settings}, nil
}

// Names returns what a worktree may be called besides its path: its folder's name and its branch.
func (r *Repository) Names(ctx context.Context, w git.Worktree) []string {
	names := []string{filepath.Base(w.Path)}
	if branch := r.BranchOf(ctx, w); branch != "" {
		names = append(names, branch, git.BranchPrefix+branch)
	}
	return names
}

// Comparer tells whether work is in one of the repository's bases.
func (r *Repository) Comparer() merged.Comparer {
	return merged.Comparer{Repo: r.Repo, MoreBases: r.Settings.Base}
}

// Branches reads the branches, and picks out the bases.
func (r *Repository) Branches(ctx context.Context) (merged.Branches, error) {
	return r.Comparer().ReadBranches(ctx)
}
