package git

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/proc"
)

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
	if !r.Bare() || r.IsWronglyBare(ctx) {
		all = append(all, Worktree{Path: cmp.Or(r.MainCheckout(), r.Path), Admin: r.GitDir})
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
