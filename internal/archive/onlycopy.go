package archive

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// maxNamedFiles bounds each list of files in a manifest. A twin beyond it counts as an only copy.
const maxNamedFiles = 200

// OnlyCopy says what was nowhere else when the archive was written.
type OnlyCopy struct {
	Commits bool `toml:"commits"` // or refs, or commits of a submodule
	// JustHead is set if those commits are all in the history of HEAD, which a base may yet take.
	JustHead  bool       `toml:"just_head,omitempty"`
	Edits     bool       `toml:"edits"`
	Files     []text.Raw `toml:"files"` // untracked and ignored ones, and dependency folders
	MoreFiles int        `toml:"more_files"`
}

// Twin is an untracked or ignored file that the main checkout had too.
type Twin struct {
	Path text.Raw `toml:"path"`
}

func (o *OnlyCopy) addFile(rel string) {
	if len(o.Files) < maxNamedFiles {
		o.Files = append(o.Files, text.Raw(rel))
	} else {
		o.MoreFiles++
	}
}

// LostTwins returns the files of which the archive has become the only copy,
// because the main checkout has no file there any more.
func (a *Archive) LostTwins() (paths []text.Raw) {
	for _, twin := range a.Twins {
		info, err := os.Lstat(filepath.Join(string(a.Repository), string(twin.Path)))
		if err != nil || !info.Mode().IsRegular() {
			paths = append(paths, twin.Path)
		}
	}
	return paths
}

// IsOnlyCopyJustOfHead reports whether it was an only copy for no other reason than the unpushed commits of its HEAD.
func (a *Archive) IsOnlyCopyJustOfHead() bool {
	only := a.OnlyCopy
	return only != nil && only.JustHead && !only.Edits && len(only.Files) == 0
}

// describeOnlyCopy works out what is in the archive alone.
func (a *Archive) describeOnlyCopy(ctx context.Context, c *committer, x extras, unedited bool) (err error) {
	only := &OnlyCopy{Edits: !unedited || c.Changed > 0 || c.hasLargeEdits}
	unpushed := c.Unpushed > 0 && c.Landed == ""
	// Work that is local for no reason in its files has been reverted in its base.
	reverted := c.Facts.Work == policy.Local && c.Changed+c.Untracked == 0 && !unpushed
	only.Commits = reverted || c.UnpushedSubmodules > 0 || len(a.WorktreeRefs) > 0
	if !only.Commits {
		only.Commits, err = c.orphaned(ctx, x.commits)
		if err != nil {
			return err
		}
	}
	if err := a.findOnlyFiles(ctx, c, only); err != nil {
		return err
	}
	// Untracked files hide a revert from the facts.
	if c.Untracked > 0 && c.Landed == merged.ByMerge && len(c.Reverts) > 0 {
		only.Commits = true
	}
	only.JustHead = unpushed && !only.Commits
	only.Commits = only.Commits || unpushed
	a.OnlyCopy = only
	a.IsOnlyCopy = a.IsOnlyCopy || only.Commits || only.Edits || len(only.Files) > 0
	return nil
}

// findOnlyFiles sorts the files that git does not track into only copies and twins.
func (a *Archive) findOnlyFiles(ctx context.Context, c *committer, only *OnlyCopy) error {
	work, _ := treesOf(c.Worktree)
	for _, dependencies := range a.Dependencies {
		if dependencies.OnlyCopy != "" {
			only.addFile(string(dependencies.Path))
		}
	}
	if c.DataFiles+c.Untracked == 0 {
		return nil
	}
	tracked, err := c.trackedPaths(ctx)
	if err != nil {
		return err
	}
	main, err := folder.OpenCursor(c.Repo.Path)
	canCompare := err == nil && c.Repo.Path != c.Repo.GitDir
	if err == nil {
		defer main.Close()
	}
	return work.each(ctx, func(cursor *folder.Cursor, rel string, n *folder.Node) error {
		if n.IsDir() || tracked[rel] || c.Files.Products[n] || known.IsDesktopLitter(path.Base(rel)) {
			return nil
		}
		if canCompare && len(a.Twins) < maxNamedFiles {
			if twin, found := findTwin(cursor, main, rel, n); found {
				a.Twins = append(a.Twins, twin)
				return nil
			}
		}
		only.addFile(rel)
		return nil
	})
}

// trackedPaths returns what git tracks in the worktree and its submodules, with their .git files.
func (c *committer) trackedPaths(ctx context.Context) (map[string]bool, error) {
	tracked := map[string]bool{".git": true}
	for _, e := range c.Files.Index {
		tracked[e.Path] = true
	}
	for _, s := range c.Submodules {
		tracked[s.Path+"/.git"] = true
		module := git.Client{GitDir: filepath.Join(c.Admin, s.GitDir), Timeout: c.Git.Timeout}
		index, err := module.WithoutFiles().Index(ctx)
		if err != nil {
			return nil, err
		}
		for _, e := range index {
			tracked[folder.Join(s.Path, e.Path)] = true
		}
	}
	return tracked, nil
}

// findTwin looks for a regular file with the same bytes in the main checkout. It follows no symlink,
// which could lead back into the worktree.
func findTwin(work, main *folder.Cursor, rel string, n *folder.Node) (twin Twin, found bool) {
	if !n.IsFile() {
		return twin, false
	}
	f, err := main.Open(rel)
	if err != nil {
		return twin, false
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || info.Size() != n.Size {
		return twin, false
	}
	theirs, _, err := sumOf(f)
	if err != nil {
		return twin, false
	}
	ours, err := sumOfFile(work, rel)
	twin = Twin{Path: text.Raw(rel)}
	return twin, err == nil && ours == theirs
}
