// Package known recognises files and folders by their names.
package known

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"worktree-care/internal/folder"
)

// Patterns are globs of the rules table, in which {a,b} is either of two, and ** any number of folders.
type Patterns []string

// MatchName reports whether any of the patterns fits a name.
func (ps Patterns) MatchName(name string) bool {
	for _, pattern := range ps {
		if Matches(pattern, name) {
			return true
		}
	}
	return false
}

// MatchEntry is for an entry of a build folder, whose path from there, such as "/debug/app", is inner.
// A pattern that starts with a slash must fit that path, and any other the entry's name. One that ends in a slash
// fits only a folder.
func (ps Patterns) MatchEntry(inner string, n *folder.Node) bool {
	for _, pattern := range ps {
		subject := n.Name
		if pattern[0] == '/' {
			subject = inner
		}
		pattern, onlyFolder := strings.CutSuffix(pattern, "/")
		if (n.IsDir() || !onlyFolder) && Matches(pattern, subject) {
			return true
		}
	}
	return false
}

// Files returns the files that the patterns name, by their paths from dir.
func (ps Patterns) Files(dir *folder.Node) map[string]*folder.Node {
	found := map[string]*folder.Node{}
	for _, pattern := range ps {
		addFiles(found, "", dir, pattern)
	}
	return found
}

func addFiles(found map[string]*folder.Node, rel string, dir *folder.Node, pattern string) {
	first, rest, goesDeeper := strings.Cut(pattern, "/")
	for _, child := range childrenMatching(dir, first) {
		if goesDeeper {
			addFiles(found, folder.Join(rel, child.Name), child, rest)
		} else if !child.IsDir() {
			found[folder.Join(rel, child.Name)] = child
		}
	}
}

// childrenMatching looks a plain name up, since a folder of many packages is asked once for each of them.
func childrenMatching(dir *folder.Node, pattern string) (children []*folder.Node) {
	if !strings.ContainsAny(pattern, "*?[{") {
		if child := dir.Child(pattern); child != nil {
			children = append(children, child)
		}
		return children
	}
	for i := range dir.Children {
		if Matches(pattern, dir.Children[i].Name) {
			children = append(children, &dir.Children[i])
		}
	}
	return children
}

// Matches reports whether one pattern fits a name.
func Matches(pattern, name string) bool {
	// Every file of every build folder comes here, and matching is slow. Nearly all fail at the last byte.
	last := pattern[len(pattern)-1]
	endsInWildcard := last == '*' || last == '?' || last == ']' || last == '}'
	if !endsInWildcard && (name == "" || name[len(name)-1] != last) {
		return false
	}
	return doublestar.MatchUnvalidated(pattern, name)
}

// HoldsAny looks at any depth for a file with one of the names.
func HoldsAny(dir *folder.Node, names Patterns) (found bool) {
	if len(names) > 0 {
		dir.Each(func(n *folder.Node) { found = found || (n.IsFile() && names.MatchName(n.Name)) })
	}
	return found
}
