package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"worktree-care/internal/text"
)

// Glob is a pattern for branch names or paths, in which ** crosses slashes.
type Glob string

// Globs is a many-valued setting.
type Globs []Glob

// Match reports whether name fits. Real names hold brackets, so leading parts that are equal are not patterns.
func (g Glob) Match(name string) bool {
	if matched, _ := doublestar.Match(string(g), name); name == "" || matched || string(g) == name {
		return name != ""
	}
	first, rest, more := strings.Cut(string(g), "/")
	name, same := strings.CutPrefix(name, first+"/")
	return more && same && Glob(rest).Match(name)
}

// Match reports whether any of the names fits any glob.
func (gs Globs) Match(names ...string) bool {
	return slices.ContainsFunc(gs, func(g Glob) bool { return slices.ContainsFunc(names, g.Match) })
}

func parseGlob(value string) (Glob, error) {
	if value = text.ExpandHome(value); filepath.IsAbs(value) {
		return Glob(text.RealPath(value)), nil
	}
	return Glob(strings.TrimPrefix(strings.TrimRight(value, "/"), "./")), nil
}

// Kept returns the worktreeCare.keep value that protects a worktree. A glob protects what it
// names and everything beneath; one that is not absolute may start at any folder of the path.
func (s Settings) Kept(branch, path string) (Glob, bool) {
	for _, g := range s.Keep {
		if g == "/" {
			return g, true
		}
		// Letter case is ignored: to keep too much is the safe mistake.
		glob := Glob(strings.ToLower(strings.TrimPrefix(string(g), "refs/heads/")))
		for strings.HasPrefix(string(glob), "../") { // as it was typed for `git worktree add`
			glob = glob[len("../"):]
		}
		for name := strings.ToLower(branch); name != "." && name != "/"; name = filepath.Dir(name) {
			if glob.Match(name) {
				return g, true
			}
		}
		for dir := strings.ToLower(path); dir != "/" && dir != "."; dir = filepath.Dir(dir) {
			for rest, more := dir, true; more; _, rest, more = strings.Cut(rest, "/") {
				if glob.Match(rest) {
					return g, true
				}
			}
		}
	}
	return "", false
}
