package reclaim

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

// lender is a checkout whose submodules may be cloned.
type lender struct{ gitDir, workTree string }

// inner returns the places where the lender may have a submodule: where git puts it, and in its own folder.
func (l lender) inner(s git.Submodule) []lender {
	workTree := filepath.Join(l.workTree, s.Path)
	return []lender{{s.GitDirIn(l.gitDir), workTree}, {filepath.Join(workTree, ".git"), workTree}}
}

// fillSubmodules checks out what the main checkout, or the one that we start from, has a copy of.
// It warns of the others, since a worktree is of use without them.
func (e *Engine) fillSubmodules(ctx context.Context, c Creation, entry journalEntry, checkout git.Client) error {
	lenders := []lender{{c.Repo.GitDir, cmp.Or(c.Repo.MainCheckout(), c.Repo.Path)}}
	if c.From.GitDir != c.Repo.GitDir {
		lenders = append(lenders, lender{c.From.GitDir, c.From.WorkTree})
	}
	empty := entry.fillSubmodulesOf(ctx, checkout, "", lenders)
	if len(empty) > 0 && ctx.Err() == nil {
		update := text.ShellJoin("git", "-C", checkout.WorkTree, "submodule", "update", "--init", "--recursive")
		e.warn(fault.Failed("submodules", "these submodules are empty").Naming(empty).Next("fetch them: %s", update))
	}
	return ctx.Err()
}

// fillSubmodulesOf fills those of the checkout at prefix, and theirs. It returns the ones that stay empty, with why.
func (j journalEntry) fillSubmodulesOf(
	ctx context.Context, outer git.Client, prefix string, lenders []lender,
) (empty []string) {
	submodules, err := outer.Submodules(ctx)
	if err != nil {
		return []string{folder.Join(prefix, ".gitmodules") + ": " + err.Error()}
	}
	for _, s := range submodules {
		var copies []lender
		for _, l := range lenders {
			copies = append(copies, l.inner(s)...)
		}
		rel := folder.Join(prefix, s.Path)
		inner, err := j.fillSubmodule(ctx, outer, s, copies)
		if err != nil {
			empty = append(empty, rel+": "+err.Error())
			continue
		}
		empty = append(empty, j.fillSubmodulesOf(ctx, inner, rel, copies)...)
	}
	return empty
}

// fillSubmodule builds the repository and the files aside, so that the submodule is whole or empty at all times.
func (j journalEntry) fillSubmodule(
	ctx context.Context, outer git.Client, s git.Submodule, copies []lender,
) (inner git.Client, err error) {
	if !s.Initialised {
		return inner, errors.New("it is not initialised in the main checkout")
	}
	source := copyWithCommit(ctx, copies, s.Commit)
	if source == "" {
		return inner, errors.New("the main checkout has no copy with the commit " + s.Commit.Short())
	}
	defer func() { err = errors.Join(err, j.discardStagedSubmodule(ctx)) }()
	staged := git.Client{GitDir: j.moduleStagingDir(), WorkTree: j.stagingDir(), Timeout: outer.Timeout}
	staged.Config = outer.Config // which names the hooks to turn off
	inner = git.Client{GitDir: s.GitDirIn(outer.GitDir), Timeout: outer.Timeout}
	inner.WorkTree = filepath.Join(outer.WorkTree, s.Path)

	if err := os.Mkdir(staged.WorkTree, 0o777); err != nil {
		return inner, err
	}
	if err := staged.CloneSubmodule(ctx, source, s.Commit); err != nil {
		return inner, err
	}
	if err := staged.LinkSubmodule(ctx, inner.GitDir, inner.WorkTree); err != nil {
		return inner, err
	}
	if err := fileio.Barrier(staged.GitDir, staged.WorkTree); err != nil {
		return inner, err
	}
	if err := moveUnder(staged.GitDir, outer.GitDir, s.GitDirIn("")); err != nil {
		return inner, err
	}
	if err := moveUnder(staged.WorkTree, outer.WorkTree, s.Path); err != nil {
		return inner, err
	}
	return inner.Configured(ctx)
}

// copyWithCommit returns the git folder of the first copy that has the commit, or "".
func copyWithCommit(ctx context.Context, copies []lender, commit git.OID) string {
	for _, l := range copies {
		if !git.IsGitDir(l.gitDir) {
			continue
		}
		c := git.Client{GitDir: l.gitDir, Timeout: git.DefaultTimeout}.WithoutFiles()
		if found, _ := c.Resolve(ctx, string(commit)+"^{commit}"); found != "" { // a damaged copy has none
			return l.gitDir
		}
	}
	return ""
}

// moveUnder puts a folder at rel in root, in place of at most an empty one. It follows no symlink.
func moveUnder(from, root, rel string) error {
	if err := folder.MakeParents(root, rel); err != nil {
		return err
	}
	to := filepath.Join(root, rel)
	_ = unix.Rmdir(to)
	return folder.Rename(from, to)
}

// moduleStagingDir is where the repository of a submodule is while it is being made.
func (j journalEntry) moduleStagingDir() string { return j.adminStagingDir() + "-module" }

func (j journalEntry) discardStagedSubmodule(ctx context.Context) error {
	if err := folder.Discard(ctx, j.moduleStagingDir()); err != nil {
		return err
	}
	return folder.Discard(ctx, j.stagingDir())
}
