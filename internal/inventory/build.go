package inventory

import (
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/policy"
)

// allIgnored is for a folder that no pattern names, such as one that holds a .gitignore of "*".
func (s *classifier) allIgnored(rel string, dir *folder.Node) bool {
	some := false
	all := true
	dir.Visit(rel, func(path string, n *folder.Node) bool {
		if s.ignored[path] {
			some = true
			return false
		}
		if !n.IsDir() && !known.IsDesktopLitter(n.Name) {
			all = false
		}
		return all
	})
	return some && all
}

// canGo reports whether the folder at rel, in the build folder top, can be deleted, and holds nothing
// tracked, no mount, and no repository that is tied to a place outside top.
func (s *classifier) canGo(top, rel string, dir *folder.Node) bool {
	if s.tracked[dir] || s.isTiedToOutside(top, rel, dir) {
		return false
	}
	for i := range dir.Children {
		n := &dir.Children[i]
		if n.Mount || s.tracked[n] || !dir.CanDelete(n) {
			return false
		}
		if n.IsDir() && !s.canGo(top, rel+"/"+n.Name, n) {
			return false
		}
	}
	return true
}

// isStorable reports whether an archive can take all of a folder.
func isStorable(dir *folder.Node) bool {
	storable := true
	dir.Each(func(n *folder.Node) {
		if !n.Readable() {
			storable = false
		}
	})
	return storable
}

// classifyBuild takes in a folder that falls under a rule. It reports false, and does nothing, if the
// folder cannot be treated as build output.
func (s *classifier) classifyBuild(rel string, parent, dir *folder.Node, r *rule) bool {
	if !parent.CanDelete(dir) || !s.canGo(rel, rel, dir) {
		return false
	}
	if r.Class == CompilerOutput {
		s.addOutput(rel, dir, r)
		return true
	}
	if !isStorable(dir) || s.awaitsItsInstall(rel, dir) {
		return false
	}
	s.addDependency(rel, dir, r)
	return true
}

func (s *classifier) addDependency(rel string, dir *folder.Node, r *rule) {
	d := s.describeDependency(rel, dir, r)
	d.Bytes = s.countBuild(dir)
	s.dependencies = append(s.dependencies, d)
	build := BuildFolder{Path: rel, Bytes: d.Bytes, Class: Dependencies}
	build.Command, build.CommandDir = s.commandFor(r, rel)
	s.BuildFolders = append(s.BuildFolders, build)
}

// addOutput divides a folder of compiler output into what is dropped, dependency folders, and data.
func (s *classifier) addOutput(top string, dir *folder.Node, r *rule) {
	plan := s.planOutput(scope{top: top, rule: r}, dir)
	output := BuildFolder{Path: top, Class: CompilerOutput}
	output.Command, output.CommandDir = s.commandFor(r, top)
	partsBefore := len(s.droppable)
	dir.Visit(top, func(rel string, n *folder.Node) bool {
		switch plan.fates[n] {
		case dropped:
			s.droppable[rel] = n
			output.Bytes += s.countBuild(n)
		case stored:
			s.addDependency(rel, n, plan.stored[n])
		case divided:
			s.total.Add(n)
			return true
		case kept, filler:
			s.addDataAmongOutput(top, rel, n)
		}
		return false
	})
	if len(s.droppable) > partsBefore {
		s.BuildFolders = append(s.BuildFolders, output)
	}
}

func (s *classifier) addDataAmongOutput(top, rel string, n *folder.Node) {
	sizeBefore := s.ArchiveSize
	if !n.Readable() {
		s.addFinding(policy.Undeletable, rel)
	}
	if n.IsDir() {
		s.total.Add(n)
		s.classifyChildren(rel, n, place{ignored: true, foreign: true})
	} else {
		s.classifyFile(n, place{})
	}
	// The user can add a folder inside top to buildOutput, but not top itself, whose rule would win.
	first, _, _ := strings.Cut(rel[len(top)+1:], "/")
	if holder := top + "/" + first; holder != rel || n.IsDir() {
		s.ignoredData[holder] += s.ArchiveSize - sizeBefore
	}
}

// countBuild tallies n and all beneath it as build output, and returns the bytes that this adds.
func (s *classifier) countBuild(n *folder.Node) int64 {
	before := s.build.Bytes
	n.Each(s.build.Add)
	n.Each(s.total.Add)
	return s.build.Bytes - before
}
