package inventory

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// maxItems is how many paths a finding names.
const maxItems = 20

// Contents sums up the files of a worktree.
type Contents struct {
	Changed, Untracked int
	UnpushedSubmodules int
	LocalPaths         []string // the first few changed and untracked ones
	Submodules         []Submodule
	BuildFolders       []BuildFolder
	Bytes              Bytes
	DataFiles          int   // files that git does not track and that are not build output
	ArchiveSize        int64 // about what an archive would take in, before compression
	NewestFile         string
	NewestTime         time.Time
	Findings           policy.Findings
}

// Bytes is space on disk.
type Bytes struct {
	Total, BuildOutput, Data    int64
	FreedByTrim, FreedByRemoval int64
}

// BuildFolder is a folder of proven build output.
type BuildFolder struct {
	Path  string
	Bytes int64
}

// Files is every entry of a worktree, for those who act on it.
type Files struct {
	Root, Admin *folder.Node
	Index       []git.Entry
	Changes     []git.Change
	// Droppable holds the build output: whole folders, or the parts around a key file.
	Droppable map[string]*folder.Node
}

// sorter puts every entry of one walk into a class.
type sorter struct {
	Contents
	prover
	w         *Worktree
	tracked   map[*folder.Node]bool
	ignored   map[string]bool
	droppable map[string]*folder.Node

	total, build, data folder.Tally
}

// readContents joins a walk with git's answers.
func (w *Worktree) readContents(ctx context.Context, root, admin *folder.Node) (Contents, *Files, error) {
	s := &sorter{
		Contents: Contents{Findings: policy.Findings{}},
		prover:   prover{dir: w.Path, root: root, extra: w.Settings.BuildOutput},
		w:        w, tracked: map[*folder.Node]bool{}, ignored: map[string]bool{}, droppable: map[string]*folder.Node{},
	}
	top, err := readCheckout(ctx, w.Git, root)
	if err != nil {
		return Contents{}, nil, err
	}
	changed, err := s.absorb(ctx, "", top)
	if err != nil {
		return Contents{}, nil, err
	}
	s.Changed, s.Untracked = len(changed), len(top.status.Untracked)
	s.notePaths(changed...)
	s.notePaths(top.status.Untracked...)
	if err := s.readAdmin(ctx, admin); err != nil {
		return Contents{}, nil, err
	}
	if root.Mount {
		s.find(policy.Mount, ".")
	}
	s.total.Add(root)
	s.sort("", root, place{})
	s.Bytes = Bytes{
		Total: s.total.Bytes, BuildOutput: s.build.Bytes, Data: s.data.Bytes,
		FreedByTrim: s.build.Freed, FreedByRemoval: s.total.Freed,
	}
	if err := s.checkArchiveSize(ctx, top, changed); err != nil {
		return Contents{}, nil, err
	}
	return s.Contents, &Files{Root: root, Admin: admin, Index: top.index, Changes: top.status.Changes, Droppable: s.droppable}, nil
}

func (s *sorter) notePaths(paths ...string) {
	for _, path := range paths[:min(len(paths), maxItems-len(s.LocalPaths))] {
		s.LocalPaths = append(s.LocalPaths, strings.Clone(path)) // not a piece of git's whole output
	}
}

// place is what holds for everything beneath a folder.
type place struct {
	ignored   bool
	submodule bool // tracked files are stored too
	foreign   bool // nothing here may be trimmed
}

func (s *sorter) sort(rel string, dir *folder.Node, at place) {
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
			s.sortFile(rel, n, at)
		}
	}
}

func (s *sorter) sortFile(dir string, n *folder.Node, at place) {
	s.total.Add(n)
	if modified := n.ModTime(); modified.After(s.NewestTime) {
		s.NewestFile, s.NewestTime = folder.Join(dir, n.Name), modified
	}
	if !s.tracked[n] {
		s.data.Add(n)
		s.DataFiles++
	}
	if !s.tracked[n] || at.submodule {
		s.ArchiveSize += n.Size
	}
}

func (s *sorter) sortFolder(rel string, parent, dir *folder.Node, at place) {
	at.ignored = at.ignored || s.ignored[rel]
	switch {
	case slices.ContainsFunc(s.Submodules, func(m Submodule) bool { return m.Path == rel }):
		at.submodule, at.ignored = true, false
	case s.isRepository(dir):
		if !at.foreign || dir.Name != ".git" {
			s.find(policy.Nested, rel)
		}
		if gitDir, err := git.DirOf(s.dir + "/" + rel); err == nil && text.Within(gitDir, s.w.Repo.GitDir+"/worktrees") {
			return // another worktree of this repository, which is counted by itself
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
func (s *sorter) isRepository(dir *folder.Node) bool {
	if dotGit := dir.Child(".git"); dotGit != nil && (len(dotGit.Children) > 0 || (!dotGit.IsDir() && dotGit.Size > 0)) {
		return true
	}
	return isGitDir(dir) && !s.tracked[dir.Child("HEAD")]
}

func isGitDir(dir *folder.Node) bool {
	return dir.Child("HEAD") != nil && dir.Child("objects") != nil && dir.Child("refs") != nil
}

// allIgnored is for a folder that no pattern names, such as one that holds a .gitignore of "*".
func (s *sorter) allIgnored(rel string, dir *folder.Node) bool {
	some, all := false, true
	dir.Visit(rel, func(path string, n *folder.Node) bool {
		some, all = some || s.ignored[path], all && (s.ignored[path] || n.IsDir())
		return all && !s.ignored[path]
	})
	return some && all
}

// disposable reports whether n can go whole, and holds nothing tracked, no repository and no mount.
func (s *sorter) disposable(parent, n *folder.Node) bool {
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

// sortBuild splits a build folder into its key files, with the folders above them, and the rest.
func (s *sorter) sortBuild(top string, dir *folder.Node) {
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
				s.find(policy.Undeletable, rel)
			}
			s.sortFile(path.Dir(rel), n, place{})
		}
		return stays[rel]
	})
	if !stays[top] || s.build.Bytes > before {
		s.BuildFolders = append(s.BuildFolders, BuildFolder{Path: top, Bytes: s.build.Bytes - before})
	}
}

// checkArchiveSize adds the tracked files that will be stored: edited ones and, where it could
// tip the scale, filtered ones, which on disk differ from their blobs.
func (s *sorter) checkArchiveSize(ctx context.Context, top checkout, changed []string) error {
	stored, limit := setOf(changed), s.w.Settings.MaxArchiveSize
	if s.ArchiveSize+s.total.Bytes-s.build.Bytes > limit {
		paths := make([]string, len(top.index))
		for i, e := range top.index {
			paths[i] = e.Path
		}
		filtered, err := top.git.Filtered(ctx, paths)
		if err != nil {
			return err
		}
		maps.Copy(stored, filtered)
	}
	for rel := range stored {
		if n := s.root.Find(rel); n != nil && n.IsFile() && s.tracked[n] {
			s.ArchiveSize += n.Size
		}
	}
	if s.ArchiveSize > limit {
		s.Findings[policy.TooLarge] = TooLarge(s.w.Path, s.ArchiveSize, limit)
	}
	return nil
}

// TooLarge words the finding for a worktree with more data than one archive takes.
func TooLarge(path string, size, limit int64) policy.Finding {
	return policy.Finding{
		Detail: fmt.Sprintf("%s of data, over the archive limit of %s", text.Size(size), text.Size(limit)),
		Next:   "raise worktreeCare.maxArchiveSize, or archive it all the same: " + text.Command("remove", "--force", path),
	}
}

// wording has, for each finding about a path, its detail and what would change it.
var wording = map[policy.Reason][2]string{
	policy.Nested:      {"holds another repository, %s", "move that repository out, or delete it"},
	policy.Submodule:   {"submodule %s has worktrees or an operation under way", "remove the submodule's worktrees and finish its operation"},
	policy.Mount:       {"something is mounted at %s", "unmount it"},
	policy.Undeletable: {"you cannot archive or delete %s", "give yourself access to it, or delete it as its owner"},
}

func (s *sorter) find(reason policy.Reason, rel string) {
	addFinding(s.Findings, reason, rel)
}

func addFinding(findings policy.Findings, reason policy.Reason, rel string) {
	finding, seen := findings[reason]
	if !seen {
		finding = policy.Finding{Detail: fmt.Sprintf(wording[reason][0], rel), Next: wording[reason][1]}
	}
	if len(finding.Items) < maxItems {
		finding.Items = append(slices.Clip(finding.Items), rel)
	}
	findings[reason] = finding
}
