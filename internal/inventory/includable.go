package inventory

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/agent"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
)

// Includable picks, of some ignored files of a checkout, those that may be copied to another: none in build output or
// in another checkout. The notes are about the folders that were named as a whole, and stay out.
func (r *Repository) Includable(
	ctx context.Context, checkout string, paths []string,
) (kept, notes []string, err error) {
	if !slices.ContainsFunc(paths, func(rel string) bool { return strings.Contains(rel, "/") }) {
		return paths, nil, nil
	}
	others := []string{".git"}
	for _, dir := range agent.WorktreeFoldersOf(checkout) {
		others = append(others, strings.TrimPrefix(dir, checkout+"/"))
	}
	root, err := folder.WalkSkipping(ctx, checkout, others)
	if err != nil {
		return nil, nil, err
	}
	b := barredFolders{prover{dir: checkout, root: root, extra: r.Settings.BuildOutput}, others, map[string]barredAs{}}
	named := map[string]int{}
	for _, rel := range paths {
		if top := b.topAbove(rel); top != "" {
			named[top]++
		} else {
			kept = append(kept, rel)
		}
	}
	for _, top := range slices.Sorted(maps.Keys(named)) {
		if b.kinds[top] != otherCheckout && named[top] >= filesIn(root.Find(top)) {
			notes = append(notes, top+" was not copied: "+string(b.kinds[top]))
		}
	}
	return kept, notes, nil
}

// barredAs says why nothing is copied from a folder. It is "" for one that is not barred.
type barredAs string

const (
	otherCheckout barredAs = "it is another checkout"
	environment   barredAs = "a copy of a virtual environment would install into the original, so make a new one"
	buildOutput   barredAs = "it is build output, of which `warm` gives what works at another path"
)

type barredFolders struct {
	prover
	others []string // that hold other checkouts
	kinds  map[string]barredAs
}

// topAbove returns the outermost barred folder that the file at rel lies in, or "".
func (b barredFolders) topAbove(rel string) string {
	dir := ""
	for name := range strings.SplitSeq(folder.Parent(rel), "/") {
		dir = folder.Join(dir, name)
		if _, known := b.kinds[dir]; !known {
			b.kinds[dir] = b.kindOf(dir)
		}
		if b.kinds[dir] != "" {
			return dir
		}
	}
	return ""
}

func (b barredFolders) kindOf(rel string) barredAs {
	dir := b.root.Find(rel)
	isProduct := func(candidate folderPattern) bool { return b.fits(candidate, rel, dir) }
	switch {
	case rel == "" || dir == nil:
		return ""
	case slices.Contains(b.others, rel) || dir.Child(".git") != nil:
		return otherCheckout
	case dir.Child(venvConfig) != nil:
		return environment
	case dir.Name == known.NodeModules || b.ruleFor(rel, dir) != nil || slices.ContainsFunc(builtIn().products, isProduct):
		return buildOutput
	}
	return ""
}

func filesIn(dir *folder.Node) (count int) {
	dir.Each(func(n *folder.Node) {
		if !n.IsDir() {
			count++
		}
	})
	return count
}

// isDependencyLink reports whether the entry at rel is a symlink in the place of a dependency folder, as people make
// to share one. A pattern that ends in a slash does not ignore it.
func (p prover) isDependencyLink(rel string) bool {
	link := p.root.Find(rel)
	if link == nil || !link.IsSymlink() {
		return false
	}
	if fileio.Exists(filepath.Join(p.dir, rel, venvConfig)) {
		return true
	}
	return slices.ContainsFunc(builtIn().byName[link.Name], func(candidate folderPattern) bool {
		return candidate.rule.Class == Dependencies && p.fitsPlace(candidate, rel)
	})
}
