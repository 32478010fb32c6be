package git

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// MainCheckout returns the folder of the main worktree, or "" if there is none. One that was made with
// --separate-git-dir is recorded nowhere, and is found only from inside.
func (r *Repo) MainCheckout() string {
	if r.Bare() {
		return ""
	}
	if dir := r.Config.String("core.worktree", ""); dir != "" { // as in a submodule
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(r.GitDir, dir)
		}
		return pathname.Real(dir)
	}
	if r.Path != r.GitDir {
		return r.Path
	}
	here := CheckoutOf(pathname.Real("."))
	if linked, _ := DirOf(here); linked == r.GitDir {
		return here
	}
	return ""
}

// IsWronglyBare reports whether core.bare is true although the tracked files are around the git folder.
// Some tools leave that behind.
func (r *Repo) IsWronglyBare(ctx context.Context) bool {
	if !r.Bare() || r.Path == r.GitDir || !fileio.Exists(filepath.Join(r.GitDir, IndexName)) {
		return false
	}
	index, _ := r.WithoutFiles().Index(ctx) // one that cannot be read shows no checkout
	return slices.ContainsFunc(index, func(e Entry) bool { return fileio.Exists(filepath.Join(r.Path, e.Path)) })
}

// WronglyBare is the error for such a repository.
func (r *Repo) WronglyBare() error {
	file := string(r.ConfigFile())
	if own := filepath.Join(r.GitDir, WorktreeConfigName); fileio.Exists(own) {
		if settings, _ := fileio.ReadFile(own, MaxList); bytes.Contains(settings, []byte("bare")) {
			file = own
		}
	}
	return fault.Refused("wrongly-bare", "core.bare is true in %s, which has a checkout", text.Tilde(r.Path)).
		Next("%s", text.ShellJoin("git", "config", "--file", file, "core.bare", "false"))
}
