package inventory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	// CommandDir is where that runs, relative to the worktree.
	CommandDir text.Raw `toml:"command_dir,omitempty"`
	// Dependencies is false for compiler output.
	Dependencies bool `toml:"dependencies,omitempty"`
	// Parts are some of what was dropped, if the folder itself stayed for the data in it.
	Parts []text.Raw `toml:"parts,omitempty"`
	// ByRemoval is set if the worktree has lacked it since a restore, and not since a trim.
	ByRemoval bool `toml:"by_removal,omitempty"`
	// Attended is set once worktreeCare.postRestore has succeeded, whether or not that made the folder.
	Attended bool `toml:"attended,omitempty"`
	// ByInstaller is set if the archive has only the files that the installer's own store lacks.
	ByInstaller bool   `toml:"by_installer,omitempty"`
	Archive     string `toml:"archive"` // the id of the one that has it; "" if it was dropped
	// Root is the folder that this archive was in, and Mount where its disk was mounted. An earlier release left both out.
	Root  text.Raw `toml:"archive_dir,omitempty"`
	Mount text.Raw `toml:"archive_mount,omitempty"`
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
	going := map[string]bool{}
	for _, path := range out {
		going[path] = true
	}
	for _, f := range in {
		going[string(f.Path)] = true
	}
	note = note.keeping(func(f TrimmedFolder) bool { return !going[string(f.Path)] })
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
	return n.keeping(func(f TrimmedFolder) bool { return f.isLackingIn(worktree) })
}

func (f TrimmedFolder) isLackingIn(worktree string) bool {
	place := filepath.Join(worktree, string(f.Path))
	switch {
	case f.Dependencies || f.Archive != "":
		return LacksInstall(place)
	case len(f.Parts) > 0:
		return !slices.ContainsFunc(f.Parts, func(rel text.Raw) bool {
			return !isVacant(filepath.Join(worktree, string(rel)))
		})
	}
	return isVacant(place)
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
	built := map[string]bool{}
	for _, build := range w.BuildFolders {
		built[build.Path] = true
	}
	return note.keeping(func(f TrimmedFolder) bool {
		if f.Archive == "" { // of compiler output, the folder itself may have stayed for the data in it
			return !built[string(f.Path)]
		}
		return f.isLackingIn(w.Path)
	}).Folders
}

// OutputAsTrimmed describes the worktree's compiler output for its note.
func (w *Worktree) OutputAsTrimmed() []TrimmedFolder {
	var folders []TrimmedFolder
	for _, build := range w.BuildFolders {
		if build.Class != Dependencies {
			folders = append(folders, TrimmedFolder{
				Path:       text.Raw(build.Path),
				Bytes:      build.Bytes,
				Command:    build.Command,
				CommandDir: build.CommandDir,
				Parts:      w.droppedPartsOf(build.Path),
			})
		}
	}
	return folders
}

// droppedPartsOf returns a few of the parts that go from a folder which stays. It prefers folders, since even a
// tool that builds nothing may write one of the files.
func (w *Worktree) droppedPartsOf(top string) []text.Raw {
	const most = 16
	if w.Files == nil || w.Files.Droppable[top] != nil {
		return nil
	}
	var folders, files []text.Raw
	for rel, n := range w.Files.Droppable {
		switch {
		case !strings.HasPrefix(rel, top+"/"):
		case n.IsDir():
			folders = append(folders, text.Raw(rel))
		default:
			files = append(files, text.Raw(rel))
		}
	}
	parts := folders
	if len(parts) == 0 {
		parts = files
	}
	slices.Sort(parts)
	return parts[:min(len(parts), most)]
}

// RefillsItself reports whether it is a cache, such as __pycache__, that nobody has to build.
func (f TrimmedFolder) RefillsItself() bool {
	return f.Command == "" && !f.Dependencies && strings.Contains(filepath.Base(string(f.Path)), "cache")
}

// ComesBack reports whether the store has the whole folder.
func (f TrimmedFolder) ComesBack() bool { return f.Archive != "" && !f.ByInstaller }
