package inventory

import (
	"path"

	"worktree-care/internal/folder"
	"worktree-care/internal/policy"
)

// allIgnored is for a folder that no pattern names, such as one that holds a .gitignore of "*".
func (s *classifier) allIgnored(rel string, dir *folder.Node) bool {
	some, all := false, true
	dir.Visit(rel, func(path string, n *folder.Node) bool {
		some = some || s.ignored[path]
		all = all && (s.ignored[path] || n.IsDir() || IsDesktopLitter(n.Name))
		return all && !s.ignored[path]
	})
	return some && all
}

// disposable reports whether n can go whole, and holds nothing tracked, no repository and no mount.
func (s *classifier) disposable(parent, n *folder.Node) bool {
	if n.Mount || s.tracked[n] || !parent.CanDelete(n) || (n.IsDir() && s.isRepository(n)) {
		return false
	}
	for i := range n.Children {
		if !s.disposable(n, &n.Children[i]) {
			return false
		}
	}
	return true
}

// classifyBuild splits a build folder into its key files, with the folders above them, and the rest.
func (s *classifier) classifyBuild(top string, dir *folder.Node) {
	stays := map[string]bool{}
	dir.Visit(top, func(rel string, n *folder.Node) bool {
		if s.isKey(top, rel, n) {
			for ; len(rel) >= len(top) && rel != "."; rel = path.Dir(rel) {
				stays[rel] = true
			}
		}
		return true
	})
	before := s.build.Bytes
	dir.Visit(top, func(rel string, n *folder.Node) bool {
		switch {
		case !stays[rel]:
			s.droppable[rel] = n
			n.Each(s.build.Add)
			n.Each(s.total.Add)
		case n.IsDir():
			s.total.Add(n)
		default:
			if !n.Readable() {
				s.addFinding(policy.Undeletable, rel)
			}
			s.classifyFile(n, place{})
		}
		return stays[rel]
	})
	if !stays[top] || s.build.Bytes > before {
		s.BuildFolders = append(s.BuildFolders, BuildFolder{Path: top, Bytes: s.build.Bytes - before})
	}
}
