package inventory

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/text"
)

// installersEntries are the hidden names in a node_modules that belong to an install.
var installersEntries = patterns{
	".bin", ".package-lock.json", ".modules.yaml", ".pnpm", ".yarn-*", ".store", ".deno", ".bun", ".staging",
}

// isNoInstall reports whether a dependency folder with those entries has only what tools leave there as they run.
func isNoInstall(folderName string, entries []string) bool {
	return !slices.ContainsFunc(entries, func(name string) bool {
		// No package's name starts with a dot.
		hidden := folderName == nodeModules && strings.HasPrefix(name, ".") && !installersEntries.matchName(name)
		return !hidden && !IsToolCache(name) && !IsDesktopLitter(name)
	})
}

// LacksInstall reports whether nothing is at the place of a dependency folder but, at most, the caches of tools.
func LacksInstall(place string) bool { return LacksInstallAs(place, filepath.Base(place)) }

// LacksInstallAs is LacksInstall for a folder that was renamed from that name.
func LacksInstallAs(dir, name string) bool {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return err != nil
	}
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return err == nil && isNoInstall(name, names)
}

// awaitsItsInstall reports whether the folder at rel only holds the place of one that a trim took. Taking it as a
// dependency folder would replace the real one in the worktree's note.
func (s *classifier) awaitsItsInstall(rel string, dir *folder.Node) bool {
	var names []string
	for i := range dir.Children {
		names = append(names, dir.Children[i].Name)
	}
	if !isNoInstall(dir.Name, names) {
		return false
	}
	note, err := ReadTrimNote(s.w.Admin)
	return err != nil || slices.ContainsFunc(note.Folders, func(f TrimmedFolder) bool { return string(f.Path) == rel })
}

// DescribeGone tells from the rules what makes the folders again that the worktree at dir lacks.
// It is for archives of format 1, which have only their paths.
func DescribeGone(ctx context.Context, dir string, paths []text.Raw) ([]TrimmedFolder, error) {
	root, err := folder.Walk(ctx, dir)
	if err != nil {
		return nil, err
	}
	p := prover{dir: dir, root: root}
	var gone []TrimmedFolder
	for _, rel := range text.Strings(paths) {
		f := TrimmedFolder{Path: text.Raw(rel)}
		if filepath.IsLocal(rel) && p.folderAt(path.Dir(rel)) != nil {
			if r := p.ruleFor(rel, &folder.Node{Name: path.Base(rel)}); r != nil {
				f.Command, f.CommandDir = p.commandFor(r, rel)
				f.Dependencies = r.Class == Dependencies
			}
		}
		gone = append(gone, f)
	}
	return gone, nil
}
