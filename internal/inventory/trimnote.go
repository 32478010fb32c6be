package inventory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// TrimNoteFile is the file in an admin folder that says what trims took from the worktree.
const TrimNoteFile = "worktree-care-trimmed.toml"

// TrimNote lists the folders that trims took, and that were not put back.
type TrimNote struct {
	Folders []TrimmedFolder `toml:"folder"`
}

// TrimmedFolder is a folder that a trim took.
type TrimmedFolder struct {
	Path    text.Raw `toml:"path"`
	Bytes   int64    `toml:"bytes"`
	Command string   `toml:"command"` // usually makes it again
	// ByInstaller is set if the archive has only the files that the installer's own store lacks.
	ByInstaller bool   `toml:"by_installer,omitempty"`
	Archive     string `toml:"archive"` // the id of the one that has it; "" if it was dropped
}

var trimNoteFormat = state.Format[TrimNote]{Name: "note of trims", Version: 1}

// ReadTrimNote returns an empty note for a worktree that has none.
func ReadTrimNote(admin string) (TrimNote, error) {
	note, err := trimNoteFormat.Read(filepath.Join(admin, TrimNoteFile))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return TrimNote{}, nil
	}
	return note.keeping(func(f TrimmedFolder) bool { return filepath.IsLocal(string(f.Path)) }), err
}

// UpdateTrimNote takes the folders at some paths out of a worktree's note, and puts others in.
// It needs the lock of the worktree's path.
func UpdateTrimNote(admin string, out []string, in ...TrimmedFolder) error {
	note, err := ReadTrimNote(admin)
	if err != nil {
		return err
	}
	for _, f := range in {
		out = append(out, string(f.Path))
	}
	note = note.keeping(func(f TrimmedFolder) bool { return !slices.Contains(out, string(f.Path)) })
	note.Folders = append(note.Folders, in...)
	file := filepath.Join(admin, TrimNoteFile)
	if len(note.Folders) == 0 {
		return fileio.Remove(file)
	}
	if !fileio.Exists(admin) { // writing would make the folder again
		return nil
	}
	defer fileio.SweepDrafts(admin)
	return trimNoteFormat.Write(file, note)
}

func (n TrimNote) keeping(keep func(TrimmedFolder) bool) TrimNote {
	var kept TrimNote
	for _, f := range n.Folders {
		if keep(f) {
			kept.Folders = append(kept.Folders, f)
		}
	}
	return kept
}

// Lacking returns the part of the note whose folders are not in the worktree at that path.
func (n TrimNote) Lacking(worktree string) TrimNote {
	return n.keeping(func(f TrimmedFolder) bool {
		return isVacant(filepath.Join(worktree, string(f.Path)))
	})
}

// isVacant reports whether nothing is at path but, at most, an empty folder.
func isVacant(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return err != nil
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// Names reports whether the archive with that id has one of the folders.
func (n TrimNote) Names(id string) bool {
	return slices.ContainsFunc(n.Folders, func(f TrimmedFolder) bool { return f.Archive == id })
}

// Trimmed returns the folders that trims took, and that the worktree still lacks.
func (w *Worktree) Trimmed() []TrimmedFolder {
	note, _ := ReadTrimNote(w.Admin) // whoever acts on the note reports what is wrong with it
	return note.keeping(func(f TrimmedFolder) bool {
		// Of compiler output, the folder itself may have stayed for the data in it.
		builtAgain := slices.ContainsFunc(w.BuildFolders, func(b BuildFolder) bool { return b.Path == string(f.Path) })
		if f.Archive == "" {
			return !builtAgain
		}
		return isVacant(filepath.Join(w.Path, string(f.Path)))
	}).Folders
}

// OutputAsTrimmed describes the worktree's compiler output for its note.
func (w *Worktree) OutputAsTrimmed() []TrimmedFolder {
	var folders []TrimmedFolder
	for _, build := range w.BuildFolders {
		if build.Class != Dependencies {
			folders = append(folders, TrimmedFolder{Path: text.Raw(build.Path), Bytes: build.Bytes, Command: build.Command})
		}
	}
	return folders
}

// ComesBack reports whether the store has the whole folder.
func (f TrimmedFolder) ComesBack() bool { return f.Archive != "" && !f.ByInstaller }
