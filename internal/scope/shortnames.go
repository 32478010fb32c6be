package scope

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// ShortNames maps the path of each worktree to the name that it is shown by.
type ShortNames map[string]string

// ShortNamesOf gives each worktree the shortest ending of its path that no other has, which commands accept.
// It passes over an ending that would be read as the name of a repository.
func ShortNamesOf(groups []inventory.Group) ShortNames {
	count := map[string]int{}
	taken := map[string]bool{}
	var paths []string
	for _, g := range groups {
		for _, ending := range repositoryNames(g.Repo.Path) {
			taken[pathname.FoldName(ending)] = true
		}
		for _, w := range g.Worktrees {
			paths = append(paths, w.Path)
			for _, ending := range endingsOf(w.Path) {
				count[ending]++
			}
		}
	}
	names := ShortNames{}
	for _, path := range paths {
		names[path] = path
		for _, ending := range endingsOf(path) {
			if count[ending] == 1 && !taken[pathname.FoldName(ending)] && !strings.HasPrefix(ending, "-") {
				names[path] = ending
				break
			}
		}
	}
	return names
}

// repositoryNames has "app" for ~/app, and also for the bare ~/app.git and ~/app/.bare.
func repositoryNames(path string) []string {
	names := slices.Concat(endingsOf(path), endingsOf(strings.TrimSuffix(path, ".git")))
	if strings.HasPrefix(filepath.Base(path), ".") {
		names = append(names, filepath.Base(filepath.Dir(path)))
	}
	return names
}

// FolderName is what a worktree is shown by where the others are not known: the name of its folder, with the
// parent's if that alone would be read as the repository.
func FolderName(path, repository text.Raw) string {
	name := filepath.Base(string(path))
	isName := func(other string) bool { return pathname.SameName(name, other) }
	if filepath.IsAbs(string(repository)) && slices.ContainsFunc(repositoryNames(string(repository)), isName) {
		return filepath.Join(filepath.Base(filepath.Dir(string(path))), name)
	}
	return name
}

// endingsOf gives "c" and "b/c" for /a/b/c.
func endingsOf(path string) []string {
	var endings []string
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		endings = append(endings, path[len(dir)+1:])
	}
	return endings
}

// Of returns the path itself for a worktree that is out of the scope.
func (n ShortNames) Of(path string) string { return cmp.Or(n[path], path) }
