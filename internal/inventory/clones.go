package inventory

import (
	"context"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
)

// hasDotGit passes over an empty .git, which some caches hold.
func hasDotGit(dir *folder.Node) bool {
	dotGit := dir.Child(".git")
	if dotGit == nil {
		return false
	}
	if dotGit.IsDir() {
		return len(dotGit.Children) > 0
	}
	return dotGit.Size > 0
}

func isGitDir(dir *folder.Node) bool {
	return git.HasGitDirEntries(func(name string) bool { return dir.Child(name) != nil })
}

func hasRepositoryEntries(dir *folder.Node) bool {
	return hasDotGit(dir) || isGitDir(dir)
}

// isTiedToOutside reports whether dir is part of a repository that storing the folder top would tear apart:
// a linked worktree, a git folder that has some, or a checkout whose git folder is elsewhere.
func (p prover) isTiedToOutside(top, rel string, dir *folder.Node) bool {
	if worktrees := dir.Child(git.WorktreesName); worktrees != nil && len(worktrees.Children) > 0 && isGitDir(dir) {
		return true
	}
	if !hasDotGit(dir) || dir.Child(".git").IsDir() {
		return false
	}
	gitDir, err := git.DirOf(p.dir + "/" + rel)
	return err != nil || !pathname.Within(gitDir, pathname.Real(p.dir+"/"+top))
}

// installerFiles are the untracked files that Mix leaves in a clone.
var installerFiles = []string{".fetch", ".mix"}

// workInClone names what only the clone at rel has, or returns "".
func (w *Worktree) workInClone(ctx context.Context, rel string, dir *folder.Node) (string, error) {
	c, err := w.cloneClient(ctx, rel, dir)
	if err != nil {
		return "", err
	}
	isBare := c.WorkTree == ""
	hasOwnHistory := c.HasOwnCommits
	if isBare {
		hasOwnHistory = c.HasOwnRefs
	}
	own, err := hasOwnHistory(ctx)
	if err != nil {
		return "", err
	}
	if own {
		return "a commit in " + rel, nil
	}
	if isBare {
		return "", nil
	}
	co, err := readCheckout(ctx, c, dir)
	if err != nil {
		return "", err
	}
	isOwn := func(file string) bool { return !slices.Contains(installerFiles, file) }
	if len(co.status.Changes) > 0 || slices.ContainsFunc(co.status.Untracked, isOwn) {
		return "an edit in " + rel, nil
	}
	return "", nil
}

// cloneClient reads the clone's config, from which the client learns which filters and hooks to turn off.
func (w *Worktree) cloneClient(ctx context.Context, rel string, dir *folder.Node) (git.Client, error) {
	place := w.Path + "/" + rel
	c := git.Client{GitDir: place + "/.git", WorkTree: place, Timeout: w.Git.Timeout}
	switch {
	case !hasDotGit(dir):
		c.GitDir = place
		c.WorkTree = ""
	case !dir.Child(".git").IsDir(): // a submodule of a clone
		gitDir, err := git.DirOf(place)
		if err != nil {
			return git.Client{}, err
		}
		c.GitDir = gitDir
	}
	return c.Configured(ctx)
}
