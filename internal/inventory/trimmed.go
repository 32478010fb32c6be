package inventory

import (
	"slices"
	"strings"

	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// Trimmed returns the folders that trims took, and that the worktree still lacks.
func (w *Worktree) Trimmed() []trimnote.Folder {
	note, _ := trimnote.Read(w.Admin) // whoever acts on the note reports what is wrong with it
	built := map[string]bool{}
	for _, build := range w.BuildFolders {
		built[build.Path] = true
	}
	return note.Keeping(func(f trimnote.Folder) bool {
		if f.Archive == "" { // of compiler output, the folder itself may have stayed for the data in it
			return !built[string(f.Path)]
		}
		return f.IsLackingIn(w.Path)
	}).Folders
}

// OutputAsTrimmed describes the worktree's compiler output for its note.
func (w *Worktree) OutputAsTrimmed() []trimnote.Folder {
	var folders []trimnote.Folder
	for _, build := range w.BuildFolders {
		if build.Class != Dependencies {
			folders = append(folders, trimnote.Folder{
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
