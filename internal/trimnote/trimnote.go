// Package trimnote keeps the notes in an admin folder of what was taken from its worktree, and of what came back.
package trimnote

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"worktree-care/internal/fileio"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// File is the file in an admin folder that says what trims took from the worktree.
const File = "worktree-care-trimmed.toml"

// Note lists the folders that trims took, and that were not put back.
type Note struct {
	Folders []Folder `toml:"folder"`
}

// Folder is a folder that a trim took.
type Folder struct {
	Path    text.Raw `toml:"path"`
	Bytes   int64    `toml:"bytes"`
	Command string   `toml:"command"` // usually makes it again
	// CommandDir is where that runs, relative to the worktree.
	CommandDir text.Raw `toml:"command_dir,omitempty"`
	// Dependencies is false for compiler output.
	Dependencies bool `toml:"dependencies,omitempty"`
	// Parts are some of what was dropped, if the folder itself stayed for the data in it.
	Parts []text.Raw `toml:"parts,omitempty"`
	// ByRemoval is set if the worktree has lacked it since a restore, and not since a trim.
	ByRemoval bool `toml:"by_removal,omitempty"`
	// PostRestoreDone is set once worktreeCare.postRestore has succeeded, whether or not that made the folder.
	PostRestoreDone bool `toml:"attended,omitempty"`
	// ByInstaller is set if the archive has only the files that the installer's own store lacks.
	ByInstaller bool   `toml:"by_installer,omitempty"`
	Archive     string `toml:"archive"` // the id of the one that has it; "" if it was dropped
	// Root is the folder that this archive was in, and Mount where its disk was mounted. An earlier release left both out.
	Root  text.Raw `toml:"archive_dir,omitempty"`
	Mount text.Raw `toml:"archive_mount,omitempty"`
}

var trimNoteFormat = state.Format[Note]{Name: "note of trims", Version: 1}

// Read returns an empty note for a worktree that has none.
func Read(admin string) (Note, error) {
	note, err := trimNoteFormat.Read(filepath.Join(admin, File))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Note{}, nil
	}
	return note.Keeping(func(f Folder) bool { return filepath.IsLocal(string(f.Path)) }), err
}

// Update takes the folders at some paths out of a worktree's note, and puts others in.
// It needs the lock of the worktree's path.
func Update(admin string, out []string, in ...Folder) error {
	note, err := Read(admin)
	if err != nil {
		return err
	}
	going := map[string]bool{}
	for _, path := range out {
		going[path] = true
	}
	for _, f := range in {
		going[string(f.Path)] = true
	}
	note = note.Keeping(func(f Folder) bool { return !going[string(f.Path)] })
	note.Folders = append(note.Folders, in...)
	file := filepath.Join(admin, File)
	if len(note.Folders) == 0 {
		return fileio.Remove(file)
	}
	if !fileio.Exists(admin) { // writing would make the folder again
		return nil
	}
	defer fileio.SweepDrafts(admin)
	return trimNoteFormat.Write(file, note)
}

// Keeping returns the part of the note that passes the test.
func (n Note) Keeping(keep func(Folder) bool) Note {
	var kept Note
	for _, f := range n.Folders {
		if keep(f) {
			kept.Folders = append(kept.Folders, f)
		}
	}
	return kept
}

// Lacking returns the part of the note whose folders are not in the worktree at that path.
func (n Note) Lacking(worktree string) Note {
	return n.Keeping(func(f Folder) bool { return f.IsLackingIn(worktree) })
}

// IsLackingIn reports whether the worktree at that path is without the folder.
func (f Folder) IsLackingIn(worktree string) bool {
	place := filepath.Join(worktree, string(f.Path))
	switch {
	case f.Dependencies || f.Archive != "":
		return known.LacksInstall(place)
	case len(f.Parts) > 0:
		return !slices.ContainsFunc(f.Parts, func(rel text.Raw) bool {
			return !known.IsVacant(filepath.Join(worktree, string(rel)))
		})
	}
	return known.IsVacant(place)
}

// Names reports whether the archive with that id has one of the folders.
func (n Note) Names(id string) bool {
	return slices.ContainsFunc(n.Folders, func(f Folder) bool { return f.Archive == id })
}

// RefillsItself reports whether it is a cache, such as __pycache__, that nobody has to build.
func (f Folder) RefillsItself() bool {
	return f.Command == "" && !f.Dependencies && strings.Contains(filepath.Base(string(f.Path)), "cache")
}

// ComesBack reports whether the store has the whole folder.
func (f Folder) ComesBack() bool { return f.Archive != "" && !f.ByInstaller }
