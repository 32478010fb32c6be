package inventory

import (
	"path"
	"strings"

	"worktree-care/internal/folder"
)

// patterns are globs of the rules table, in the syntax of path.Match.
type patterns []string

// matchName reports whether any of the patterns fits a name.
func (ps patterns) matchName(name string) bool {
	for _, pattern := range ps {
		if matches(pattern, name) {
			return true
		}
	}
	return false
}

// matchEntry is for an entry of a build folder, whose path from there, such as "/debug/app", is inner.
// A pattern that starts with a slash must fit that path, and any other the entry's name.
func (ps patterns) matchEntry(inner string) bool {
	name := inner[strings.LastIndexByte(inner, '/')+1:]
	for _, pattern := range ps {
		subject := name
		if pattern[0] == '/' {
			subject = inner
		}
		if matches(pattern, subject) {
			return true
		}
	}
	return false
}

// files returns the files that the patterns name, as paths from dir.
func (ps patterns) files(dir *folder.Node) []*folder.Node {
	var found []*folder.Node
	for _, pattern := range ps {
		found = appendFiles(found, dir, pattern)
	}
	return found
}

func appendFiles(found []*folder.Node, dir *folder.Node, pattern string) []*folder.Node {
	first, rest, goesDeeper := strings.Cut(pattern, "/")
	for i := range dir.Children {
		child := &dir.Children[i]
		switch {
		case !matches(first, child.Name):
		case goesDeeper:
			found = appendFiles(found, child, rest)
		case !child.IsDir():
			found = append(found, child)
		}
	}
	return found
}

func matches(pattern, name string) bool {
	// Every file of every build folder comes here, and path.Match is slow. Nearly all fail at the last byte.
	last := pattern[len(pattern)-1]
	endsInWildcard := last == '*' || last == '?' || last == ']'
	if !endsInWildcard && (name == "" || name[len(name)-1] != last) {
		return false
	}
	matched, _ := path.Match(pattern, name)
	return matched
}
