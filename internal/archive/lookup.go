package archive

import (
	"context"
	"errors"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// ArchiveAround returns the newest archive of the innermost worktree that dir was in, or nil.
func (c Catalog) ArchiveAround(dir string) *Archive {
	var found *Archive
	for _, a := range c.Archives {
		if pathname.Within(dir, string(a.Path)) && (found == nil || len(a.Path) > len(found.Path)) {
			found = a
		}
	}
	if found == nil {
		return nil
	}
	// Find passes over an archive of the bare admin folder that adds nothing to a whole one.
	if whole, err := c.Find(string(found.Path), ""); err == nil && whole.Path == found.Path {
		return whole
	}
	return found
}

// OpenRepository opens the repository to restore into: the one with the git folder wanted or, if that
// is gone, the current one, provided that it has the same history.
func (a *Archive) OpenRepository(ctx context.Context, wanted, current string) (*git.Repo, error) {
	repo, err := inventory.Open(ctx, wanted)
	if err == nil {
		return repo.Repo, nil
	}
	if !errors.Is(err, git.ErrNoRepository) {
		return nil, err
	}
	repo, err = inventory.Open(ctx, current)
	if err != nil || !a.Belongs(ctx, repo.Repo) {
		return nil, fault.Failed("repository-gone", "the repository of archive %s is no longer at %s", a.ID, a.Repository).
			Next("name where it is now, or a new clone: %s --repo CLONE", text.Command("restore", a.ID))
	}
	return repo.Repo, nil
}
