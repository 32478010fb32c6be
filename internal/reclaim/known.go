package reclaim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"worktree-care/internal/agent"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Known returns the worktrees of every known repository, and of current if it is not "". A
// repository that cannot be read is reported in problems, and does not stop the others.
func (e *Engine) Known(ctx context.Context, current string) (groups []inventory.Group, problems []error, err error) {
	global, err := config.Global(ctx)
	if err != nil {
		return nil, nil, err
	}
	gitDirs, err := e.Dirs.Repositories().List()
	if err != nil {
		problems = append(problems, err)
	}
	roots := global.Root
	everywhere := e.AgentFolders || e.Dirs.Global().IsSet()
	if everywhere {
		roots = append(roots, agent.WorktreeFolders(e.Dirs)...)
	}
	if everywhere || !e.Unasked {
		roots = append(roots, task.Home(e.Dirs, global))
	}
	if current != "" {
		gitDirs = append(gitDirs, current)
	}
	for _, gitDir := range gitDirs { // a repository's own config may name roots too
		if repo, err := inventory.Open(ctx, gitDir); err == nil {
			roots = append(roots, repo.Settings.Root...)
		}
	}
	roots = slices.Compact(slices.Sorted(slices.Values(roots)))
	for _, root := range roots {
		if _, err := os.ReadDir(root); errors.Is(err, fs.ErrPermission) {
			problems = append(problems, fmt.Errorf("%s cannot be searched for repositories: %w", text.Tilde(root), err))
		}
	}
	gitDirs = append(gitDirs, inventory.Discover(ctx, roots)...)
	for _, gitDir := range distinctFolders(gitDirs) {
		group, err := GroupOf(ctx, gitDir)
		if err == nil && e.Unasked {
			if slip := config.Misspelt(group.Repo.Config); slip != nil {
				group.Repo.Settings.AutoCleanup = false
				problems = append(problems, fmt.Errorf("%s: %w", text.Tilde(group.Repo.Path), slip))
			}
		}
		if err == nil {
			groups = append(groups, group)
		} else if !errors.Is(err, git.ErrNoRepository) { // deleted, or on a disk that is not mounted
			problems = append(problems, fmt.Errorf("%s: %w", text.Tilde(git.PathOf(gitDir)), err))
		}
	}
	return groups, problems, ctx.Err()
}

// distinctFolders sorts the paths, and keeps only the first of those that lead to one folder.
func distinctFolders(paths []string) []string {
	var distinct []string
	var seen []fs.FileInfo
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		seen = append(seen, info)
		distinct = append(distinct, path)
	}
	slices.Sort(distinct)
	return slices.Compact(distinct)
}

// GroupOf returns every linked worktree of one repository.
func GroupOf(ctx context.Context, gitDir string) (group inventory.Group, err error) {
	if group.Repo, err = inventory.Open(ctx, gitDir); err == nil {
		group.Worktrees, err = group.Repo.Worktrees()
	}
	return group, err
}

// Notice makes the repository of a checkout known, if the install is global.
func (e *Engine) Notice(dir string) error {
	if gitDir := inventory.GitDirAt(dir); gitDir != "" && e.Dirs.Global().IsSet() {
		return e.Dirs.Repositories().Add(gitDir)
	}
	return nil
}
