package scope

import (
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// ArchivesIn has the scope's archives of whole worktrees and of strays.
func (sc Scope) ArchivesIn(catalog archive.Catalog) []*archive.Archive {
	return lists.Filter(catalog.Archives, func(a *archive.Archive) bool {
		return sc.Covers(a.Repository) || (a.IsStray() && sc.CoversStrayOf(a.Repository))
	})
}

// TrimsIn has the scope's archives of trims.
func (sc Scope) TrimsIn(catalog archive.Catalog) []*archive.Archive {
	return lists.Filter(catalog.Trims, func(a *archive.Archive) bool { return sc.Covers(a.Repository) })
}

// AllIn has the scope's archives of both kinds.
func (sc Scope) AllIn(catalog archive.Catalog) []*archive.Archive {
	return slices.Concat(sc.ArchivesIn(catalog), sc.TrimsIn(catalog))
}

// CoversStrayOf is covers for a stray. One whose repository is gone is in every scope, having none of its own.
func (sc Scope) CoversStrayOf(repository text.Raw) bool {
	return sc.Covers(repository) || search.GitDirAt(string(repository)) == ""
}

// CoversEvent reports whether a line of the log is about the scope.
func (sc Scope) CoversEvent(e state.Event) bool {
	if e.Repository == nil {
		return true
	}
	return sc.Covers(*e.Repository) || (e.Reason == string(policy.Stray) && sc.CoversStrayOf(*e.Repository))
}

// Covers reports whether the scope takes in the repository at that path.
func (sc Scope) Covers(repository text.Raw) bool {
	return sc.All || string(repository) == git.PathOf(sc.Current)
}
