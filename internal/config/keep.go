package config

import (
	"path/filepath"
	"strings"

	"worktree-care/internal/git"
)

// KeepValue is one value of worktreeCare.keep, kept apart so that one which protects nothing can be named.
type KeepValue struct {
	git.Setting
	Whole Glob
	Items Globs // if it may be a list
}

// KeepValues returns the good values of worktreeCare.keep that are in force.
func KeepValues(c git.Config) []KeepValue {
	var values []KeepValue
	for _, setting := range c.All(Section + "keep") {
		typed := strings.TrimSpace(setting.Value)
		if typed == "" {
			values = nil
			continue
		}
		if globs, err := parseGlobs(typed); err == nil {
			values = append(values, KeepValue{Setting: setting, Whole: globs[0], Items: globs[1:]})
		}
	}
	return values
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
			if glob.matchesSuffixOf(dir) {
				return g, true
			}
		}
	}
	return "", false
}
