package inventory

import (
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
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

func (s *classifier) classifyChildren(rel string, dir *folder.Node, at place) {
	for i := range dir.Children {
		n := &dir.Children[i]
		switch {
		case n.Mount:
			s.addFinding(policy.Mount, folder.Join(rel, n.Name))
			continue
		case !dir.CanDelete(n) || !n.Readable():
			s.addFinding(policy.Undeletable, folder.Join(rel, n.Name))
		}
		switch {
		case n.IsDir():
			s.classifyFolder(folder.Join(rel, n.Name), dir, n, at)
		case n.Name == ".git" && !at.foreign && n.Size > 0: // the link of the worktree or of a submodule
			s.total.Add(n)
		default:
			s.classifyFile(n, at)
		}
	}
}

func (s *classifier) classifyFile(n *folder.Node, at place) {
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

func (s *classifier) classifyFolder(rel string, parent, dir *folder.Node, at place) {
	at.ignored = at.ignored || s.ignored[rel]
	switch {
	case slices.ContainsFunc(s.Submodules, func(m Submodule) bool { return m.Path == rel }):
		at.submodule = true
		at.ignored = false
	case s.isRepository(dir):
		if !at.foreign || dir.Name != ".git" {
			s.addFinding(policy.Nested, rel)
		}
		if s.w.holdsSibling(rel, dir) {
			return
		}
		at.foreign = true
	case !at.foreign && s.proven(rel, dir) && (at.ignored || s.allIgnored(rel, dir)):
		if s.disposable(parent, dir) {
			s.classifyBuild(rel, dir)
			return
		}
		at.foreign = true
	}
	s.total.Add(dir)
	s.classifyChildren(rel, dir, at)
}

// isRepository passes over an empty .git, which some caches hold, and a bare repository that is tracked as test data.
func (s *classifier) isRepository(dir *folder.Node) bool {
	dotGit := dir.Child(".git")
	if dotGit != nil && (len(dotGit.Children) > 0 || (!dotGit.IsDir() && dotGit.Size > 0)) {
		return true
	}
	return isGitDir(dir) && !s.tracked[dir.Child(git.HeadName)]
}

func isGitDir(dir *folder.Node) bool {
	return git.HasGitDirEntries(func(name string) bool { return dir.Child(name) != nil })
}
