package task

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

// Home is the folder that managed worktrees go under.
func Home(dirs state.Dirs, s config.Settings) string {
	return cmp.Or(s.WorktreeDir, filepath.Join(dirs.Data, "worktrees"))
}

// Folder is where the managed worktrees of one repository go.
func Folder(dirs state.Dirs, repo *inventory.Repository) string {
	name := strings.TrimLeft(strings.TrimSuffix(filepath.Base(repo.Path), ".git"), ".")
	return filepath.Join(Home(dirs, repo.Settings), name+"-"+state.Key(repo.GitDir)[:8])
}

// Strays lists what is in the repository's Folder and is no worktree. No pass touches it.
func Strays(dirs state.Dirs, g inventory.Group) []string {
	paths, _ := fileio.List(Folder(dirs, g.Repo), "") // a folder that cannot be read shows none
	var strays []string
	for _, path := range paths {
		holdsWorktree := slices.ContainsFunc(g.Worktrees, func(w git.Worktree) bool { return pathname.Within(w.Path, path) })
		if !holdsWorktree && !strings.HasPrefix(filepath.Base(path), ".") {
			strays = append(strays, path)
		}
	}
	return strays
}
