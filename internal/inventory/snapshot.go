package inventory

import (
	"io/fs"
	"os"
	"slices"

	"worktree-care/internal/folder"
)

// neverCloned are files of a git folder that no tool clones, and that are often too large to lie among the metadata.
var neverCloned = []string{"index", "logs/HEAD", "packed-refs", "config", "hooks/*.sample", "objects/pack/*.idx"}

// mayBeInSnapshot is for a file system that does not say whether a clone or a snapshot shares a block. Git's own files
// are shared only under a snapshot. It asks several, since one that was rewritten since is not.
func (w *Worktree) mayBeInSnapshot() bool {
	if !folder.FileSystemOf(w.Path).HidesSnapshots {
		return false
	}
	for _, dir := range []string{w.Admin, w.Repo.GitDir} {
		if dir != "" && folder.OnOneDevice(dir, w.Path) && sharesGitsOwnFiles(dir) {
			return true
		}
	}
	return false
}

func sharesGitsOwnFiles(gitDir string) bool {
	cursor, err := folder.OpenCursor(gitDir)
	if err != nil {
		return false
	}
	defer cursor.Close()
	for _, pattern := range neverCloned {
		files, _ := fs.Glob(os.DirFS(gitDir), pattern) // the patterns are ours
		if slices.ContainsFunc(files, func(rel string) bool { return len(cursor.SharedExtents(rel)) > 0 }) {
			return true
		}
	}
	return false
}
