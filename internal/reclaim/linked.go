package reclaim

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// A linked dependency folder stays on a trim. A removal moves it into the archive by a rename, once the worktree is
// aside and checked, and before the phase `delete`. Whatever puts the worktree back takes it out again first.

func (a Assessment) isLinked(rel string) bool {
	return slices.Contains(a.Worktree.Facts.Linked.Folders, rel)
}

func (a Assessment) withLinked(folders []string) Assessment {
	facts := a.Worktree.Facts
	if slices.Equal(facts.Linked.Folders, folders) {
		return a
	}
	isUnlinked := func(b inventory.BuildFolder) bool { return !slices.Contains(folders, b.Path) }
	facts.Linked = policy.Linked{
		Folders:      folders,
		AreAllOutput: !slices.ContainsFunc(a.Worktree.AllBuildFolders(), isUnlinked),
	}
	a.Worktree = a.Worktree.WithFacts(facts)
	return a.Under(a.Mode, a.Pressure)
}

func (a Assessment) hasCompilerOutput() bool {
	isOutput := func(b inventory.BuildFolder) bool { return b.Class == inventory.CompilerOutput }
	return slices.ContainsFunc(a.Worktree.AllBuildFolders(), isOutput)
}

func (a Assessment) dependencyParts() (linked, unlinked []*inventory.SizeClass) {
	for i := range a.Worktree.Footprint.Dependencies {
		d := &a.Worktree.Footprint.Dependencies[i]
		if a.isLinked(d.Folders[0]) {
			linked = append(linked, &d.SizeClass)
		} else {
			unlinked = append(unlinked, &d.SizeClass)
		}
	}
	return linked, unlinked
}

// dependenciesToTrim returns the folders that a trim of an inspected worktree stores.
func (a Assessment) dependenciesToTrim() []inventory.DependencyFolder {
	if a.Verdict.KeepsDependencies {
		return nil
	}
	isLinked := func(d inventory.DependencyFolder) bool { return a.isLinked(d.Path) }
	return slices.DeleteFunc(slices.Clone(a.Worktree.Files.Dependencies), isLinked)
}

// movedFolder is a linked folder that a removal moves into its archive.
type movedFolder struct {
	Path  text.Raw `toml:"path"`  // relative to the worktree
	Index int      `toml:"index"` // among the archive's dependency folders
}

// foldersToMove is for the removal of an inspected worktree.
func (a Assessment) foldersToMove() []movedFolder {
	var moved []movedFolder
	for i, d := range a.Worktree.Files.Dependencies {
		if a.isLinked(d.Path) && a.Worktree.RenameReachesArchive {
			moved = append(moved, movedFolder{Path: text.Raw(d.Path), Index: i})
		}
	}
	return moved
}

// errCannotMove is for a rename that looked possible, as between two mounts of one disk or from a read-only folder.
var errCannotMove = errors.New("a linked folder cannot be moved into the archive")

// moveIntoArchive needs the worktree to be aside.
func (j journalEntry) moveIntoArchive() error {
	for _, moved := range j.Moved {
		failpoint.Reached("move")
		from := filepath.Join(j.stagingDir(), string(moved.Path))
		if err := folder.RenameReadOnly(from, archive.LinkedDir(string(j.Archive), moved.Index)); err != nil {
			return fmt.Errorf("%w: %w", errCannotMove, err)
		}
	}
	return nil
}

// takeBackFromArchive returns the folders to a worktree that is still aside.
func (j journalEntry) takeBackFromArchive() error {
	var indexes []int
	for _, moved := range j.Moved {
		indexes = append(indexes, moved.Index)
	}
	// This fails on a full disk, and for an archive that is half written. Neither may keep a folder from its place.
	_ = archive.NoteReturned(string(j.Archive), indexes)
	for _, moved := range j.Moved {
		from := archive.LinkedDir(string(j.Archive), moved.Index)
		if !fileio.Exists(from) {
			continue
		}
		if err := folder.MakeParents(j.stagingDir(), string(moved.Path)); err != nil {
			return err
		}
		if err := folder.Merge(from, filepath.Join(j.stagingDir(), string(moved.Path)), olderSuffix()); err != nil {
			return err
		}
	}
	return nil
}
