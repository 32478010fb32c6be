package git

import (
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
)

// AdminFolders lists the folders under worktrees/ in a git folder, whole or not.
func AdminFolders(gitDir string) []string {
	folders, _ := fileio.List(filepath.Join(gitDir, WorktreesName), "") // one that cannot be read shows none
	return folders
}

// HasIndex reports whether git has written the worktree's index, which it does after its files.
func (w Worktree) HasIndex() bool { return fileio.Exists(filepath.Join(w.Admin, IndexName)) }

// BarelyBegun reports whether the admin folder is what a killed `git worktree add` leaves: its first
// entries, or the HEAD and reflog that its child wrote after git had cleaned up. A power cut leaves empty files.
func (w Worktree) BarelyBegun() bool {
	entries, err := fileio.List(w.Admin, "")
	if reason, _ := w.LockReason(); err != nil || reason != "" {
		return false
	}
	for _, path := range entries {
		info, err := os.Lstat(path)
		isEmpty := err == nil && info.Mode().IsRegular() && info.Size() == 0
		if !isEmpty && !slices.Contains([]string{LockFile, HeadName, "logs", "refs", "reftable"}, filepath.Base(path)) {
			return false
		}
	}
	return true
}

// Unlist makes git pass over the admin folder, so that it can be deleted where it stands.
func (w Worktree) Unlist() error { return fileio.Remove(filepath.Join(w.Admin, GitDirLinkName)) }

// ShareCryptKeys gives a new admin folder the keys of git-crypt in the first of the git folders that has some, since
// its filter looks only in the worktree's own. Each is a link of its own, which is all that `git-crypt lock` deletes.
func ShareCryptKeys(admin string, gitDirs ...string) error {
	const keysDir = "git-crypt/keys"
	for _, gitDir := range gitDirs {
		keys, _ := fileio.List(filepath.Join(gitDir, keysDir), "") // the filter says so if it lacks one
		for _, key := range keys {
			if err := linkInto(filepath.Join(admin, keysDir), pathname.Real(key)); err != nil {
				return err
			}
		}
		if len(keys) > 0 {
			break
		}
	}
	return nil
}

func linkInto(dir, file string) error {
	target, err := filepath.Rel(dir, file)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Symlink(target, filepath.Join(dir, filepath.Base(file)))
}
