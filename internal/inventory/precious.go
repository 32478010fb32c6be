package inventory

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
)

// isPrecious reports whether an entry that a rule lists is data all the same, since no build can make it again.
func (p prover) isPrecious(in scope, rel string, parent, n *folder.Node) bool {
	if n.IsSymlink() || known.IsDesktopLitter(n.Name) {
		return false
	}
	name := strings.ToLower(n.Name)
	switch {
	case n.IsFile() && p.isKey(in, rel, name, n):
		return true
	case isDatabase(name, parent, n):
		return !in.rule.Own.MatchEntry(in.inner(rel), n)
	default:
		return in.rule != wholeFolder && in.rule.Class != products && isReleaseSymbols(in, rel, name)
	}
}

func (p prover) isKey(in scope, rel, lowerName string, n *folder.Node) bool {
	const largestBundle = 1 << 20
	if strings.HasSuffix(lowerName, ".pem") && n.Size <= largestBundle {
		// Many builds copy a bundle of public certificates.
		content := p.read(rel, largestBundle)
		return bytes.Contains(content, []byte("PRIVATE")) || !bytes.Contains(content, []byte("BEGIN CERTIFICATE"))
	}
	keys := &builtIn().Keys
	if keys.Names.MatchName(lowerName) && !keys.Except.MatchName(lowerName) {
		return true
	}
	return in.rule.Class != products && keys.Paths.MatchEntry(in.inner(rel), n)
}

// isDatabase also covers the side files, without which a database lacks its last writes.
func isDatabase(lowerName string, parent, n *folder.Node) bool {
	databases := &builtIn().Databases
	if n.IsDir() { // not by name, which may be that of a package such as com.example.db
		return slices.ContainsFunc(databases.Markers, func(marker string) bool { return n.Child(marker) != nil })
	}
	if databases.Names.MatchName(lowerName) {
		return true
	}
	for _, side := range databases.Sides {
		if main, isSide := strings.CutSuffix(n.Name, side); isSide {
			return parent.Child(main) != nil || databases.Names.MatchName(strings.ToLower(main))
		}
		if parent.Child(n.Name+side) != nil {
			return true
		}
	}
	return false
}

func isReleaseSymbols(in scope, rel, lowerName string) bool {
	symbols := &builtIn().Symbols
	if !symbols.Names.MatchName(lowerName) {
		return false
	}
	folders := strings.ToLower(path.Base(in.top) + path.Dir(in.inner(rel)))
	return slices.ContainsFunc(symbols.Builds, func(word string) bool { return strings.Contains(folders, word) })
}
