package inventory

import (
	"context"
	"slices"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// Contents sums up the files of a worktree.
type Contents struct {
	Changed, Untracked int
	UnpushedSubmodules int
	LocalPaths         []string // the first few changed and untracked ones
	Submodules         []Submodule
	BuildFolders       []BuildFolder
	WholeFolders       []string // in which all is build output
	Footprint          Footprint
	Entries            int64 // files and folders, of every kind
	DataFiles          int   // files that git does not track and that are not build output
	ArchiveSize        int64 // about what an archive would take in, before compression
	FileFindings       policy.Findings
}

// Class says what becomes of a folder of build output.
type Class string

// The classes.
const (
	Dependencies   Class = "dependencies" // stored, and goes whole
	CompilerOutput Class = "output"       // what its rule lists is dropped
	products       Class = "products"     // are no build output: they stay on a trim, and are stored on a removal
)

// BuildFolder is a folder of proven build output.
type BuildFolder struct {
	Path  string
	Bytes int64
	Class Class
	// Command usually makes the folder again, such as "npm ci". It may be empty.
	Command string
	// CommandDir is where that runs, relative to the worktree.
	CommandDir text.Raw
}

// DependencyFolder is a folder that is stored whole before it goes.
type DependencyFolder struct {
	Path  string
	Node  *folder.Node
	Bytes int64 // on disk
	// OnlyCopy names a sign that it holds work of its own, such as a hand edit or a clone's commit, or is "".
	OnlyCopy string
	// Installer is the tool that links or clones its files from a store of its own, or "".
	Installer string
	donor.InstalledFor

	rule *rule
}

// Files is every entry of a worktree, for those who act on it.
type Files struct {
	Root, Admin *folder.Node
	Index       []git.Entry
	Changes     []git.Change
	// Droppable holds the compiler output: whole folders, or the parts around what is data.
	Droppable map[string]*folder.Node
	// Dependencies are in the order of their paths. None lies in another, or in anything droppable.
	Dependencies []DependencyFolder
	// Products are the stored files that a build makes again. Only Inspect finds them.
	Products map[*folder.Node]bool

	tracked map[*folder.Node]bool
	ignored map[string]bool
}

// readContents joins a walk with git's answers.
func (w *Worktree) readContents(ctx context.Context, root, admin *folder.Node) (Contents, *Files, error) {
	s := &classifier{
		Contents:  Contents{FileFindings: policy.Findings{}},
		prover:    prover{dir: w.Path, root: root, extra: w.Settings.BuildOutput},
		w:         w,
		tracked:   map[*folder.Node]bool{},
		ignored:   map[string]bool{},
		droppable: map[string]*folder.Node{},

		ignoredData: map[string]int64{},
	}
	top, err := readCheckout(ctx, w.Git, root)
	if err != nil {
		return Contents{}, nil, err
	}
	top.status.Untracked = slices.DeleteFunc(top.status.Untracked, s.isDependencyLink)
	changed, err := s.addCheckout(ctx, "", top)
	if err != nil {
		return Contents{}, nil, err
	}
	s.Changed = len(changed)
	s.Untracked = len(top.status.Untracked)
	s.notePaths(changed...)
	s.notePaths(top.status.Untracked...)
	if err := s.readAdmin(ctx, admin); err != nil {
		return Contents{}, nil, err
	}
	if root.Mount {
		s.addFinding(policy.Mount, ".")
	}
	s.total.Add(root)
	s.classifyChildren("", root, place{})
	if err := s.checkArchiveSize(ctx, top, changed); err != nil {
		return Contents{}, nil, err
	}
	files := &Files{Root: root, Admin: admin, Index: top.index, Changes: top.status.Changes, Droppable: s.droppable}
	files.Dependencies = sortedByPath(s.dependencies)
	files.tracked = s.tracked
	files.ignored = s.ignored
	s.WholeFolders = wholeFoldersOf(files)
	root.Each(func(*folder.Node) { s.Entries++ })
	return s.Contents, files, nil
}

func (s *classifier) notePaths(paths ...string) {
	for _, path := range paths[:min(len(paths), maxItems-len(s.LocalPaths))] {
		s.LocalPaths = append(s.LocalPaths, strings.Clone(path)) // not a piece of git's whole output
	}
}
