package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
)

// maxLinkFile bounds the one-line files that tie a worktree to its repository.
const maxLinkFile = 64 << 10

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

// WorktreeOf returns the worktree that an admin folder points at.
func WorktreeOf(admin string) (string, error) {
	dotGit, err := readLink(admin, "gitdir", "")
	return filepath.Dir(dotGit), err
}

// DirOf returns the git folder that the .git file in dir points at.
func DirOf(dir string) (string, error) { return readLink(dir, ".git", "gitdir: ") }

// CommonDirOf returns the shared git folder that an admin folder points at.
func CommonDirOf(admin string) (string, error) { return readLink(admin, "commondir", "") }

func readLink(dir, name, prefix string) (string, error) {
	data, err := fileio.ReadFile(filepath.Join(dir, name), maxLinkFile)
	if err != nil {
		return "", err
	}
	if target := linkTarget(dir, string(data), prefix); target != "" {
		return target, nil
	}
	return "", fmt.Errorf("%s does not hold a path", filepath.Join(dir, name))
}

func linkTarget(dir, content, prefix string) string {
	target, ok := strings.CutPrefix(strings.TrimRight(content, "\r\n"), prefix)
	if !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = dir + "/" + target
	}
	return pathname.Real(target)
}

// Link is a one-line file that ties a checkout to its git folder, or the other way.
type Link struct {
	File, Target string
	Relative     bool
}

// Content returns what the file should hold: old if that still leads to the target.
func (l Link) Content(old string) string {
	dir, prefix, target := filepath.Dir(l.File), "", l.Target
	if filepath.Base(l.File) == ".git" {
		prefix = "gitdir: "
	}
	if linkTarget(dir, old, prefix) == pathname.Real(target) {
		return old
	}
	if rel, err := filepath.Rel(dir, target); err == nil && l.Relative {
		target = rel
	}
	return prefix + target + "\n"
}

// CheckLinks verifies that the worktree, its admin folder and the repository point at each other.
func (r *Repo) CheckLinks(w Worktree) error {
	admin, err := DirOf(w.Path)
	if err != nil {
		return err
	}
	if !pathname.Same(admin, pathname.Real(w.Admin)) {
		return fmt.Errorf("its .git file points at %s", admin)
	}
	common, err := CommonDirOf(w.Admin)
	if err == nil && !pathname.Same(common, r.GitDir) {
		err = fmt.Errorf("its admin folder points at %s", common)
	}
	return err
}

// In returns a client for one worktree, with any config that holds only there.
func (r *Repo) In(ctx context.Context, w Worktree) (Client, error) {
	c := r.Client
	c.GitDir = w.Admin
	_, err := os.Lstat(w.Admin + "/config.worktree")
	differs := err == nil || r.Config.Bool("extensions.worktreeConfig", false) ||
		slices.ContainsFunc(r.Config.Subsections("includeif"), func(condition string) bool {
			return strings.HasPrefix(condition, "onbranch:") || strings.Contains(condition, "worktree")
		})
	if err = nil; differs {
		c, err = c.Configured(ctx)
	}
	c.WorkTree = w.Path
	return c, err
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

// Head is what a worktree has checked out.
type Head struct {
	Branch string // "" when detached
	Commit OID    // "" on a branch with no commit yet
}

// Head reads HEAD, taking the branch's tip from refs, which is the repository's listing.
func (c Client) Head(ctx context.Context, refs Refs) (Head, error) {
	value, err := c.headValue(ctx)
	if err != nil {
		return Head{}, err
	}
	if ref, ok := strings.CutPrefix(value, "ref: "); ok {
		if tip, ok := refs[ref]; ok {
			return Head{Branch: strings.TrimPrefix(ref, BranchPrefix), Commit: tip.Commit}, nil
		}
		commit, err := c.WithoutFiles().Resolve(ctx, "HEAD")
		return Head{Branch: strings.TrimPrefix(ref, BranchPrefix), Commit: commit}, err
	}
	if !OID(value).Valid() {
		return Head{}, fmt.Errorf("%s/HEAD is damaged", c.GitDir)
	}
	return Head{Commit: OID(value)}, nil
}

func (c Client) headValue(ctx context.Context) (string, error) {
	if c.RefFormat() == Files {
		data, err := fileio.ReadFile(c.GitDir+"/HEAD", maxLinkFile)
		return strings.TrimRight(string(data), " \t\r\n"), err
	}
	ref, err := c.WithoutFiles().line(ctx, nil, "symbolic-ref", "--quiet", "HEAD")
	if proc.ExitedWith(err, 1) {
		commit, err := c.WithoutFiles().Resolve(ctx, "HEAD")
		return string(commit), err
	}
	return "ref: " + ref, err
}

// BranchOf returns the branch that a worktree has checked out, or is rebasing or bisecting, or "".
func (r *Repo) BranchOf(ctx context.Context, w Worktree) string {
	c := r.Client
	c.GitDir = w.Admin
	value, _ := c.headValue(ctx) // a damaged HEAD holds no branch
	if branch, ok := strings.CutPrefix(value, "ref: "+BranchPrefix); ok {
		return branch
	}
	for _, name := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
		data, _ := fileio.ReadFile(filepath.Join(w.Admin, name), maxLinkFile)
		if held := strings.TrimSpace(string(data)); held != "" && held != "detached HEAD" && !OID(held).Valid() {
			return strings.TrimPrefix(held, BranchPrefix)
		}
	}
	return ""
}

// BranchAt is BranchOf for the linked worktree at dir.
func (r *Repo) BranchAt(ctx context.Context, dir string) string {
	admin, _ := DirOf(dir)
	return r.BranchOf(ctx, Worktree{Path: dir, Admin: admin})
}

// CheckedOut returns the worktree, the main one included, that holds the branch.
// The admin folder except is left out.
func (r *Repo) CheckedOut(ctx context.Context, branch, except string) (Worktree, bool, error) {
	all, err := r.Worktrees()
	if err != nil {
		return Worktree{}, false, err
	}
	if !r.Bare() {
		all = append(all, Worktree{Path: r.Path, Admin: r.GitDir})
	}
	for _, w := range all {
		if w.Admin == except {
			continue
		}
		if r.BranchOf(ctx, w) == branch {
			return w, true, nil
		}
	}
	return Worktree{}, false, ctx.Err()
}

// Operation names the unfinished work in the client's git folder, or returns "".
func (c Client) Operation(ctx context.Context) (string, error) {
	if name := OperationIn(c.GitDir); name != "" {
		return name, nil
	}
	if c.RefFormat() == Reftable { // which keeps these two as refs, not as files
		for ref, name := range map[string]string{"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"} {
			if id, err := c.WithoutFiles().Resolve(ctx, ref); err != nil || id != "" {
				return name, err
			}
		}
	}
	return "", nil
}

// IndexLocked is the operation of a git command that is writing the index, or died doing so.
const IndexLocked = "index update"

// OperationIn names the unfinished work that the files of a git folder show, or returns "".
func OperationIn(gitDir string) string {
	for _, marker := range [][2]string{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick"}, {"BISECT_LOG", "bisect"}, {"index.lock", IndexLocked},
	} {
		if _, err := os.Lstat(filepath.Join(gitDir, marker[0])); err == nil {
			return marker[1]
		}
	}
	return ""
}

// SparsePatterns returns the patterns of a sparse checkout, and whether it is one.
func (c Client) SparsePatterns() (patterns []string, sparse bool) {
	if !c.Config.Bool("core.sparseCheckout", false) {
		return nil, false
	}
	data, err := os.ReadFile(c.GitDir + "/info/sparse-checkout")
	return split(fileio.DecodeText(data), "\n"), err == nil
}
