package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"worktree-care/internal/pathname"
)

// Glob is a pattern for branch names or paths, in which ** crosses slashes.
type Glob string

// Globs is a many-valued setting.
type Globs []Glob

// Match reports whether name fits. Real names hold brackets, so leading parts that are equal are not patterns.
func (g Glob) Match(name string) bool {
	if name == "" {
		return false
	}
	matched, _ := doublestar.Match(string(g), name)
	if matched || string(g) == name {
		return true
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
	if !doublestar.ValidatePattern(missingPart(value)) {
		return "", errors.New(
			`that glob is broken; close each [ and {, or write \[ and \{ for the characters themselves`)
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
	items, err := parseEach(listItems(value), parseGlob)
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
	items := listItems(value)
	if len(items) > 1 && !slices.Equal(items, strings.Fields(unquote(value))) {
		return nil, errors.New(`add each folder by itself with git config --add, or write \, for a comma in a name`)
	}
	return parseEach([]string{value}, parseGlob)
}

// matchesSuffixOf reports whether the glob fits path, or what follows any of its slashes.
func (g Glob) matchesSuffixOf(path string) bool {
	for !g.Match(path) {
		_, rest, found := strings.Cut(path, "/")
		if !found {
			return false
		}
		path = rest
	}
	return true
}
