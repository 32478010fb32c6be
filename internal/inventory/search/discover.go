// Package search finds repositories beneath folders.
package search

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
)

// Depth is how many levels beneath a root are searched.
const Depth = 6

// Discover returns the shared git folder of each repository, ordinary or bare, that is under
// one of the roots or has a worktree there. It does not search inside a checkout or follow symlinks.
func Discover(ctx context.Context, roots []string) (gitDirs []string) {
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		if gitDir := GitDirAt(dir); gitDir != "" {
			gitDirs = append(gitDirs, gitDir)
			if depth > 0 { // a root may itself be a repository, as a home folder often is
				return
			}
		}
		if depth == Depth || ctx.Err() != nil {
			return
		}
		entries, _ := os.ReadDir(dir) // what cannot be read cannot be cleaned either
		for _, entry := range entries {
			isOurs := strings.HasPrefix(entry.Name(), folder.TempPrefix)
			if entry.IsDir() && entry.Name() != ".git" && entry.Name() != "node_modules" && !isOurs {
				search(filepath.Join(dir, entry.Name()), depth+1)
			}
		}
	}
	for _, root := range roots {
		search(pathname.Real(root), 0)
	}
	slices.Sort(gitDirs)
	return slices.Compact(gitDirs)
}

// GitDirAt returns the shared git folder of the checkout or bare repository at dir, or "".
func GitDirAt(dir string) string {
	candidates := []string{filepath.Join(dir, ".git"), dir}
	if own, err := git.DirOf(dir); err == nil {
		common, _ := git.CommonDirOf(own)
		candidates = []string{common, own}
	}
	for _, candidate := range candidates {
		if candidate != "" && (git.IsGitDir(candidate) || isClosedGitDir(candidate)) {
			return pathname.Real(candidate)
		}
	}
	return ""
}

// isClosedGitDir is true of a .git folder that we may not look into. Opening it then says so.
func isClosedGitDir(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() || filepath.Base(dir) != ".git" {
		return false
	}
	_, err = os.Stat(filepath.Join(dir, git.HeadName))
	return errors.Is(err, fs.ErrPermission)
}
