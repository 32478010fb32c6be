package inventory

import (
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/policy"
)

// classifier puts every entry of one walk into a class.
type classifier struct {
	Contents
	prover
	w         *Worktree
	tracked   map[*folder.Node]bool
	ignored   map[string]bool
	droppable map[string]*folder.Node

	total, build, data folder.Tally
}

// place is what holds for everything beneath a folder.
type place struct {
	ignored   bool
	submodule bool // tracked files are stored too
	foreign   bool // nothing here may be trimmed
}

func (s *classifier) sort(rel string, dir *folder.Node, at place) {
	for i := range dir.Children {
		n := &dir.Children[i]
		switch {
		case n.Mount:
			s.find(policy.Mount, folder.Join(rel, n.Name))
			continue
		case !dir.CanDelete(n) || !n.Readable():
			s.find(policy.Undeletable, folder.Join(rel, n.Name))
		}
		switch {
		case n.IsDir():
			s.sortFolder(folder.Join(rel, n.Name), dir, n, at)
		case n.Name == ".git" && !at.foreign && n.Size > 0: // the link of the worktree or of a submodule
			s.total.Add(n)
		default:
			s.sortFile(n, at)
		}
	}
}

func (s *classifier) sortFile(n *folder.Node, at place) {
	s.total.Add(n)
	if !s.tracked[n] {
		s.data.Add(n)
	}
	if !s.tracked[n] && !IsDesktopLitter(n.Name) {
		s.DataFiles++
	}
	if !s.tracked[n] || at.submodule {
		s.ArchiveSize += n.Size
	}
}

func (s *classifier) sortFolder(rel string, parent, dir *folder.Node, at place) {
	at.ignored = at.ignored || s.ignored[rel]
	switch {
	case slices.ContainsFunc(s.Submodules, func(m Submodule) bool { return m.Path == rel }):
		at.submodule, at.ignored = true, false
	case s.isRepository(dir):
		if !at.foreign || dir.Name != ".git" {
			s.find(policy.Nested, rel)
		}
		if s.w.holdsSibling(rel, dir) {
			return
		}
		at.foreign = true
	case !at.foreign && s.proven(rel, dir) && (at.ignored || s.allIgnored(rel, dir)):
		if s.disposable(parent, dir) {
			s.sortBuild(rel, dir)
			return
		}
		at.foreign = true
	}
	s.total.Add(dir)
	s.sort(rel, dir, at)
}

// isRepository passes over an empty .git, which some caches hold, and a bare repository that is tracked as test data.
func (s *classifier) isRepository(dir *folder.Node) bool {
	if dotGit := dir.Child(".git"); dotGit != nil && (len(dotGit.Children) > 0 || (!dotGit.IsDir() && dotGit.Size > 0)) {
		return true
	}
	return isGitDir(dir) && !s.tracked[dir.Child("HEAD")]
}

func isGitDir(dir *folder.Node) bool {
	return dir.Child("HEAD") != nil && dir.Child("objects") != nil && dir.Child("refs") != nil
}
