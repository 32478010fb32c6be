package lookup

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/agent"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/scope"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// ListedStray is a path in the `strays` of `list`, with why it is no worktree.
type ListedStray struct {
	Path   text.Raw
	Detail string // "" for a file or an empty folder among the managed worktrees
}

// placesOf lists where a scope's checkouts may be, but for the roots: the agents' folders, and our own.
func (s *Finder) placesOf(ctx context.Context, sc scope.Scope) []inventory.Place {
	var places []inventory.Place
	for _, g := range sc.Groups {
		for _, dir := range append(agent.WorktreeFoldersOf(g.Repo.Path), task.Folder(s.run.Dirs, g.Repo)) {
			places = append(places, inventory.Place{Dir: dir, OnlyWorktrees: true, GitDir: g.Repo.GitDir})
		}
	}
	for _, dir := range agent.WorktreeFolders(s.run.Dirs) {
		// An agent's settings may name any folder, such as the one with all the user's projects.
		isUsual := slices.Contains([]string{"worktrees", "worktree", "workspaces"}, filepath.Base(dir))
		places = append(places, inventory.Place{Dir: dir, OnlyWorktrees: isUsual})
	}
	return append(places, inventory.Place{Dir: task.Home(s.run.Dirs, s.run.Global(ctx).Settings)})
}

// wholeRoots has a place for each root.
func (s *Finder) wholeRoots(ctx context.Context, sc scope.Scope) []inventory.Place {
	roots := s.scopes.RootsFor(scope.ByCommands, s.run.Global(ctx).Settings, sc.Groups)
	return lists.Map(roots, func(root string) inventory.Place { return inventory.Place{Dir: root} })
}

// nearbyInRoots has only the top of each root and, beneath one, the folders that the scope's checkouts are in.
// A root may hold any number of unrelated folders.
func (s *Finder) nearbyInRoots(ctx context.Context, sc scope.Scope) []inventory.Place {
	roots := s.scopes.RootsFor(scope.ByCommands, s.run.Global(ctx).Settings, sc.Groups)
	dirs := slices.Clone(roots)
	for _, g := range sc.Groups {
		for _, w := range append([]git.Worktree{{Path: g.Repo.Path}}, g.Worktrees...) {
			parent := filepath.Dir(w.Path)
			inRoot := slices.ContainsFunc(roots, func(root string) bool { return pathname.Within(parent, root) })
			if inRoot && !slices.Contains(dirs, parent) {
				dirs = append(dirs, parent)
			}
		}
	}
	return lists.Map(dirs, func(dir string) inventory.Place { return inventory.Place{Dir: dir, Shallow: true} })
}

// FindCheckouts searches the scope's places, and the roots.
func (s *Finder) FindCheckouts(ctx context.Context, sc scope.Scope) inventory.Checkouts {
	return s.findCheckoutsWith(ctx, sc, s.wholeRoots(ctx, sc))
}

func (s *Finder) findCheckoutsWith(ctx context.Context, sc scope.Scope, inRoots []inventory.Place) inventory.Checkouts {
	skip := s.archives.Roots(s.scopes.SettingsOf(ctx, sc)...)
	for _, cache := range inventory.PackageCaches(s.run.Dirs) {
		skip = append(skip, cache.Path)
	}
	places := append(s.placesOf(ctx, sc), inRoots...)
	search := func(ctx context.Context) (inventory.Checkouts, error) {
		return inventory.FindCheckouts(ctx, places, skip), ctx.Err()
	}
	found, err := proc.Bounded(ctx, s.run.Global(ctx).Settings.ProbeTimeout, search)
	if err != nil && ctx.Err() == nil {
		s.run.Warn(fault.Failed("failed", "the search for strays was given up: %w", err).
			Next("set worktreeCare.root to smaller folders, or raise worktreeCare.probeTimeout"))
	}
	found.Strays = lists.Filter(found.Strays, func(stray inventory.Stray) bool {
		return sc.CoversStrayOf(text.Raw(git.PathOf(stray.GitDir)))
	})
	found.Strays = s.unlisted(ctx, sc, found.Strays)
	return found
}

// unlisted leaves out each folder that is or holds a worktree of a known repository. Its link is only broken,
// as after the repository was moved.
func (s *Finder) unlisted(ctx context.Context, sc scope.Scope, strays []inventory.Stray) []inventory.Stray {
	groups := sc.Groups
	isOthers := func(stray inventory.Stray) bool { return stray.GitDir != sc.Current }
	if !sc.All && slices.ContainsFunc(strays, isOthers) {
		groups, _, _ = s.scopes.KnownRepositories(ctx, sc.Current, scope.ByCommands) // one that cannot be read lists nothing
		groups = append(groups, sc.Groups...)
	}
	return lists.Filter(strays, func(stray inventory.Stray) bool {
		lists := func(w git.Worktree) bool {
			return w.Path == stray.Path || (stray.Cause == inventory.Unlinked && pathname.Within(w.Path, stray.Path))
		}
		return !slices.ContainsFunc(groups, func(g inventory.Group) bool { return slices.ContainsFunc(g.Worktrees, lists) })
	})
}

// ListStrays also has whatever else lies among the managed worktrees.
func (s *Finder) ListStrays(ctx context.Context, sc scope.Scope) []ListedStray {
	inRoots := s.nearbyInRoots(ctx, sc)
	if sc.All {
		inRoots = s.wholeRoots(ctx, sc)
	}
	listed := lists.Map(s.findCheckoutsWith(ctx, sc, inRoots).Strays, func(stray inventory.Stray) ListedStray {
		return ListedStray{Path: text.Raw(stray.Path), Detail: stray.Detail()}
	})
	for _, g := range sc.Groups {
		for _, path := range task.Strays(s.run.Dirs, g) {
			if !slices.ContainsFunc(listed, func(l ListedStray) bool { return pathname.Within(string(l.Path), path) }) {
				listed = append(listed, ListedStray{Path: text.Raw(path)})
			}
		}
	}
	return listed
}

// StraysNamed resolves a path, or a folder name with as many of its parents as one likes.
// A stray that still has its .git file may be anywhere.
func (s *Finder) StraysNamed(ctx context.Context, sc scope.Scope, name string) []inventory.Stray {
	path := pathname.Real(name)
	if stray, is := inventory.StrayAt(path); is {
		return s.unlisted(ctx, sc, []inventory.Stray{stray})
	}
	all := s.FindCheckouts(ctx, sc).Strays
	exact := lists.Filter(all, func(stray inventory.Stray) bool { return pathname.Same(stray.Path, path) })
	if exact != nil {
		return exact
	}
	ending := "/" + strings.TrimRight(name, "/")
	return lists.Filter(all, func(stray inventory.Stray) bool { return strings.HasSuffix(stray.Path, ending) })
}
