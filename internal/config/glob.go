package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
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
	value = expand(value)
	if err := checkExpanded(value); err != nil {
		return "", err
	}
	if !doublestar.ValidatePattern(unseen(value)) {
		return "", errors.New(`that glob is broken; close each [ and {, or write \[ and \{ for the characters themselves`)
	}
	if filepath.IsAbs(value) {
		return Glob(pathname.Real(value)), nil
	}
	value = filepath.Clean(value)
	if name := filepath.Base(value); name == "." || name == ".." {
		return "", errors.New("that is another folder wherever a command runs; write a name or an absolute path")
	}
	return Glob(value), nil
}

// parseGlobs reads a value that may be one name or a list. The first glob is the value as a whole,
// since names may hold commas and spaces; any others are its items.
func parseGlobs(value string) ([]Glob, error) {
	items, err := parseEach(listed(value), parseGlob)
	if err != nil {
		return nil, err
	}
	whole, err := parseGlob(value)
	if err != nil && len(items) == 0 {
		return nil, err
	}
	if err != nil { // such as "a","b", which can only be a list
		whole = Glob(value)
	}
	return append([]Glob{whole}, items...), nil
}

// parseBuildOutput guesses at no list, since what it names is deleted with no archive.
func parseBuildOutput(value string) ([]Glob, error) {
	items := listed(value)
	if len(items) > 1 && !slices.Equal(items, strings.Fields(unquote(value))) {
		return nil, errors.New(`add each folder by itself with git config --add, or write \, for a comma in a name`)
	}
	return parseEach([]string{value}, parseGlob)
}

// KeepValue is one value of worktreeCare.keep, for those who must know which of them protects nothing.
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
			for rest, more := dir, true; more; _, rest, more = strings.Cut(rest, "/") {
				if glob.Match(rest) {
					return g, true
				}
			}
		}
	}
	return "", false
}
