package archive

import (
	"context"
	"maps"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// This file has what only archives of formats 1 and 2 need.

// earlierRefPrefix starts their refs, archive/ID and keep/ID, which `git push --mirror` publishes.
const earlierRefPrefix = "refs/worktree-care/"

// currentRefName leaves a name as it is if it is not an earlier one.
func currentRefName(ref string) string {
	rest, isEarlier := strings.CutPrefix(ref, earlierRefPrefix)
	if !isEarlier {
		return ref
	}
	return refPrefix + strings.Replace(rest, "/", "-", 1)
}

// RenameEarlierRefs gives the refs of a repository's earlier archives their current names, all or none.
func RenameEarlierRefs(ctx context.Context, repo *git.Repo) error {
	refs, err := earlierRefs(ctx, repo)
	if err != nil || len(refs) == 0 {
		return err
	}
	err = repo.RenameRefs(ctx, refs, currentRefName)
	if left, _ := earlierRefs(ctx, repo); len(left) == 0 { // another command may have been quicker
		return nil
	}
	return err
}

func earlierRefs(ctx context.Context, repo *git.Repo) (git.Refs, error) {
	refs, err := repo.Refs(ctx, earlierRefPrefix)
	maps.DeleteFunc(refs, func(name string, _ git.Ref) bool { return OwnerOf(name) == "" })
	return refs, err
}

// leftToInstaller reports whether a file that a finished trim did not store is one that it left out.
func (a *Archive) leftToInstaller(h StoredDependency, n *folder.Node) bool {
	return !a.Partial && h.About().Installer != "" && n.ModTime().Before(a.Created)
}
