package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/fileio"
)

// Worktree is a linked worktree as its repository records it.
type Worktree struct {
	Path  string
	Admin string // its folder under worktrees/ in the git folder
}

// Worktrees lists the linked worktrees by path. It reads the admin folders itself, since
// `git worktree list` does not name them, and dies on all when one is damaged.
func (r *Repo) Worktrees() ([]Worktree, error) {
	entries, err := os.ReadDir(r.GitDir + "/worktrees")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []Worktree
	for _, entry := range entries {
		admin := filepath.Join(r.GitDir, "worktrees", entry.Name())
		// Git, too, passes over a folder that names no worktree.
		if path, err := WorktreeOf(admin); err == nil {
			found = append(found, Worktree{Path: path, Admin: admin})
		}
	}
	slices.SortFunc(found, func(a, b Worktree) int { return strings.Compare(a.Path, b.Path) })
	return found, nil
}

// In returns a client for one worktree, with any config that holds only there.
func (r *Repo) In(ctx context.Context, w Worktree) (Client, error) {
	c := r.Client
	c.GitDir = w.Admin
	var err error
	if r.mayHaveOwnConfig(w) {
		c, err = c.Configured(ctx)
	}
	c.WorkTree = w.Path
	return c, err
}

// mayHaveOwnConfig reports whether the worktree's config can differ from the repository's.
// Where it cannot, a call to git is saved.
func (r *Repo) mayHaveOwnConfig(w Worktree) bool {
	if _, err := os.Lstat(w.Admin + "/config.worktree"); err == nil {
		return true
	}
	if r.Config.Bool("extensions.worktreeConfig", false) {
		return true
	}
	return slices.ContainsFunc(r.Config.Subsections("includeif"), func(condition string) bool {
		return strings.HasPrefix(condition, "onbranch:") || strings.Contains(condition, "worktree")
	})
}

// WithoutFiles returns a client for questions that need only the git folder, which may outlive the files.
func (c Client) WithoutFiles() Client {
	c.WorkTree = c.GitDir
	return c
}

// LockFile is the name of the file in an admin folder by which git knows that it is locked.
const LockFile = "locked"

// LockReason reports whether the worktree is locked, and why.
func (w Worktree) LockReason() (reason string, locked bool) {
	data, err := fileio.ReadFile(filepath.Join(w.Admin, LockFile), maxLinkFile)
	return strings.TrimSpace(string(data)), !errors.Is(err, fs.ErrNotExist)
}

// SparsePatterns returns the patterns of a sparse checkout, and whether it is one.
func (c Client) SparsePatterns() (patterns []string, sparse bool) {
	if !c.Config.Bool("core.sparseCheckout", false) {
		return nil, false
	}
	data, err := fileio.ReadFile(c.GitDir+"/info/sparse-checkout", MaxList)
	return split(fileio.DecodeText(data), "\n"), err == nil
}

// AddWorktree registers a worktree at path, locked with the reason, and writes none of its files.
func (c Client) AddWorktree(ctx context.Context, path string, head Head, lockReason string) error {
	args := []string{"worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", lockReason}
	if head.Branch == "" {
		return c.run(ctx, nil, append(args, "--detach", "--", path, string(head.Commit))...)
	}
	return c.run(ctx, nil, append(args, "--", path, head.Branch)...)
}
