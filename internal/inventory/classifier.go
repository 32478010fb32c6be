package inventory

import (
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/policy"
)

// classifier puts every entry of one walk into a class.
type classifier struct {
	Contents
	prover
	moduleFacts
	w         *Worktree
	tracked   map[*folder.Node]bool
	ignored   map[string]bool
	droppable map[string]*folder.Node

	dependencies []DependencyFolder
	ignoredData  map[string]int64 // what each ignored folder adds to ArchiveSize

	total, build folder.Tally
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
	if !s.tracked[n] && !known.IsDesktopLitter(n.Name) {
		s.DataFiles++
	}
	if !s.tracked[n] || at.submodule {
		s.ArchiveSize += n.Size
	}
}

func (s *classifier) classifyFolder(rel string, parent, dir *folder.Node, at place) {
	if s.ignored[rel] {
		at.ignored = true
	}
	r := s.buildRule(rel, dir, at)
	switch {
	case slices.ContainsFunc(s.Submodules, func(m Submodule) bool { return m.Path == rel }):
		at.submodule = true
		at.ignored = false
	case r != nil && s.classifyBuild(rel, parent, dir, r):
		return
	case s.isRepository(dir):
		if !at.foreign || dir.Name != ".git" {
			s.addFinding(policy.Nested, rel)
		}
		if s.w.holdsSibling(rel, dir) {
			return
		}
		at.foreign = true
	case r != nil:
		at.foreign = true
	}
	sizeBefore := s.ArchiveSize
	s.total.Add(dir)
	s.classifyChildren(rel, dir, at)
	if s.ignored[rel] {
		s.ignoredData[rel] = s.ArchiveSize - sizeBefore
	}
}

// buildRule returns the rule by which a folder is build output, or nil.
func (s *classifier) buildRule(rel string, dir *folder.Node, at place) *rule {
	if at.foreign {
		return nil
	}
	r := s.ruleFor(rel, dir)
	if r == nil || (s.isRepository(dir) && !r.Clone) {
		return nil
	}
	if !at.ignored && !s.allIgnored(rel, dir) {
		return nil
	}
	return r
}

// isRepository passes over a bare repository that is tracked as test data.
func (s *classifier) isRepository(dir *folder.Node) bool {
	return hasDotGit(dir) || (isGitDir(dir) && !s.tracked[dir.Child(git.HeadName)])
}
