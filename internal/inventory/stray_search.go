package inventory

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/pathname"
)

// Place is a folder to search for checkouts.
type Place struct {
	Dir string
	// OnlyWorktrees is set if nothing else is put there, so that a folder with no .git is what is left of one.
	OnlyWorktrees bool
	// Shallow is set if only the folders right in it are looked at.
	Shallow bool
	GitDir  string // of the repository that they all belong to, or ""
}

// Checkouts are what a search has found, each list by path.
type Checkouts struct {
	Strays []Stray
	Clones []string // with their own git folder
	Linked []string // sound worktrees
}

func (c *Checkouts) add(more Checkouts) {
	c.Strays = append(c.Strays, more.Strays...)
	c.Clones = append(c.Clones, more.Clones...)
	c.Linked = append(c.Linked, more.Linked...)
}

func isLeftover(s Stray) bool { return s.Cause == Unlinked }

// isAgentsOwn is true of a hidden folder beside the worktrees, where an agent keeps its notes.
func isAgentsOwn(s Stray) bool { return isLeftover(s) && strings.HasPrefix(filepath.Base(s.Path), ".") }

// hasAnyWithGit reports whether anything was found but folders with no .git.
func (c *Checkouts) hasAnyWithGit() bool {
	hasLink := func(s Stray) bool { return !isLeftover(s) }
	return len(c.Clones)+len(c.Linked) > 0 || slices.ContainsFunc(c.Strays, hasLink)
}

// FindCheckouts searches beneath each place as Discover does, and leaves out the folders in skip.
func FindCheckouts(ctx context.Context, places []Place, skip []string) Checkouts {
	var all Checkouts
	for _, place := range places {
		dir := pathname.Real(place.Dir)
		if filepath.Base(dir) != filepath.Base(place.Dir) { // a symlink may lead to where much else is
			place.OnlyWorktrees = false
		}
		found, _ := checkoutSearch{Place: place, skip: skip}.beneath(ctx, dir, 0)
		all.add(found)
	}
	all.Strays = slices.DeleteFunc(all.Strays, isAgentsOwn)
	// One place may lie in another.
	slices.SortStableFunc(all.Strays, func(a, b Stray) int { return strings.Compare(a.Path, b.Path) })
	return Checkouts{
		Strays: slices.CompactFunc(all.Strays, func(a, b Stray) bool { return a.Path == b.Path }),
		Clones: slices.Compact(slices.Sorted(slices.Values(all.Clones))),
		Linked: slices.Compact(slices.Sorted(slices.Values(all.Linked))),
	}
}

type checkoutSearch struct {
	Place
	skip []string
}

// beneath searches the folders in dir, and reports whether dir has files of its own beside them.
func (s checkoutSearch) beneath(ctx context.Context, dir string, depth int) (found Checkouts, hasFiles bool) {
	if depth == search.Depth || (s.Shallow && depth > 0) || ctx.Err() != nil {
		return found, false
	}
	entries, _ := os.ReadDir(dir) // what cannot be read cannot be removed either
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		switch {
		case name == ".git", known.IsDesktopLitter(name), strings.HasPrefix(name, folder.TempPrefix):
		case slices.Contains(s.skip, path):
		case !entry.IsDir(), name == "node_modules":
			hasFiles = true
		default:
			found.add(s.at(ctx, path, depth+1))
		}
	}
	return found, hasFiles
}

// at says what dir is, or else what is beneath it.
func (s checkoutSearch) at(ctx context.Context, dir string, depth int) Checkouts {
	if git.IsCheckout(dir) || git.IsGitDir(dir) {
		return checkoutAt(dir)
	}
	found, hasFiles := s.beneath(ctx, dir, depth)
	switch {
	case !s.OnlyWorktrees:
	case hasFiles && found.hasAnyWithGit(): // its other folders belong with those files
		found.Strays = slices.DeleteFunc(found.Strays, isLeftover)
	case !found.hasAnyWithGit() && (hasFiles || len(found.Strays) > 0):
		gitDir := cmp.Or(s.GitDir, filepath.Join(dir, ".git"))
		found.Strays = []Stray{{Path: dir, GitDir: gitDir, Cause: Unlinked}}
	}
	return found
}

func checkoutAt(dir string) Checkouts {
	if stray, is := StrayAt(dir); is {
		return Checkouts{Strays: []Stray{stray}}
	}
	if isLinkedWorktree(dir) {
		return Checkouts{Linked: []string{dir}}
	}
	return Checkouts{Clones: []string{dir}}
}

// isLinkedWorktree reports whether dir and an admin folder point at each other.
func isLinkedWorktree(dir string) bool {
	admin, err := git.DirOf(dir)
	if err != nil {
		return false
	}
	recorded, err := git.WorktreeOf(admin)
	return err == nil && pathname.Same(recorded, dir)
}
