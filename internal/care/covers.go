package care

import (
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

func (sc scope) archivesIn(catalog archive.Catalog) []*archive.Archive {
	return lists.Filter(catalog.Archives, func(a *archive.Archive) bool {
		return sc.covers(a.Repository) || (a.IsStray() && sc.coversStrayOf(a.Repository))
	})
}

func (sc scope) trimsIn(catalog archive.Catalog) []*archive.Archive {
	return lists.Filter(catalog.Trims, func(a *archive.Archive) bool { return sc.covers(a.Repository) })
}

// allIn has the scope's archives of both kinds.
func (sc scope) allIn(catalog archive.Catalog) []*archive.Archive {
	return slices.Concat(sc.archivesIn(catalog), sc.trimsIn(catalog))
}

// coversStrayOf is covers for a stray. One whose repository is gone is in every scope, having none of its own.
func (sc scope) coversStrayOf(repository text.Raw) bool {
	return sc.covers(repository) || inventory.GitDirAt(string(repository)) == ""
}

func (sc scope) coversEvent(e state.Event) bool {
	if e.Repository == nil {
		return true
	}
	return sc.covers(*e.Repository) || (e.Reason == string(policy.Stray) && sc.coversStrayOf(*e.Repository))
}

// covers reports whether the scope takes in the repository at that path.
func (sc scope) covers(repository text.Raw) bool {
	return sc.all || string(repository) == git.PathOf(sc.current)
}
