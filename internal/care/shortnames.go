package care

import (
	"cmp"
	"path/filepath"
	"strings"

	"worktree-care/internal/inventory"
)

// shortNames maps the path of each worktree to the name that it is shown by.
type shortNames map[string]string

// shortNamesOf gives each worktree the shortest ending of its path that no other has, which commands accept.
func shortNamesOf(groups []inventory.Group) shortNames {
	count := map[string]int{}
	var paths []string
	for _, g := range groups {
		for _, w := range g.Worktrees {
			paths = append(paths, w.Path)
			for _, ending := range endingsOf(w.Path) {
				count[ending]++
			}
		}
	}
	names := shortNames{}
	for _, path := range paths {
		names[path] = path
		for _, ending := range endingsOf(path) {
			if count[ending] == 1 && !strings.HasPrefix(ending, "-") {
				names[path] = ending
				break
			}
		}
	}
	return names
}

// endingsOf gives "c" and "b/c" for /a/b/c.
func endingsOf(path string) []string {
	var endings []string
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		endings = append(endings, path[len(dir)+1:])
	}
	return endings
}

// of returns the path itself for a worktree that is out of the scope.
func (n shortNames) of(path string) string { return cmp.Or(n[path], path) }
