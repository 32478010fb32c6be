package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/proc"
)

// maxSharedHistory bounds how much of the local bases' own history a bundle repeats. Without
// it, each archive of a repository with no remote would be as large as the repository.
const maxSharedHistory = 256 << 10

// bundlePrerequisites returns the commits whose history a bundle leaves out: the remote bases,
// and the local ones too if they have much history of their own.
func (wr *Writer) bundlePrerequisites(ctx context.Context, w *inventory.Worktree) ([]git.OID, error) {
	remote := w.Branches.Tips(func(b inventory.Base) bool { return b.Remote })
	all := w.Branches.Tips(inventory.AnyBase)
	if len(all) == len(remote) {
		return remote, nil
	}
	key := fmt.Sprint(w.Repo.GitDir, all, remote)
	if known, ok := wr.prerequisites.Load(key); ok {
		return known.([]git.OID), nil
	}
	size, err := w.Repo.DiskUsage(ctx, git.Range{From: all, Not: remote})
	if err != nil {
		return nil, err
	}
	prerequisites := remote
	// No repository could read a bundle that ends at a shallow boundary.
	if size > maxSharedHistory || (len(remote) == 0 && fileio.Exists(git.ShallowPath(w.Repo.GitDir))) {
		prerequisites = all
	}
	wr.prerequisites.Store(key, prerequisites)
	return prerequisites, nil
}

// writeBundle stores the objects that neither the prerequisites nor other people's remote branches have.
// There is no bundle if HEAD is all that a restore needs, and the prerequisites hold it.
func (wr *Writer) writeBundle(ctx context.Context, a *Archive, c *committer, onlyHead bool) error {
	w := c.Worktree
	prerequisites, err := wr.bundlePrerequisites(ctx, w)
	if err != nil {
		return err
	}
	if onlyHead && w.Landed == inventory.Merged {
		lacking, err := w.Repo.CommitIDs(ctx, git.Range{From: []git.OID{a.Head}, Not: prerequisites})
		if err != nil {
			return err
		}
		if len(lacking) == 0 {
			a.Needs = []git.OID{a.Head}
			return nil
		}
	}
	shared, err := w.SharedHistory(ctx, slices.Collect(maps.Values(refMap(a.Refs))), prerequisites)
	if err != nil {
		return err
	}
	prerequisites = slices.Concat(prerequisites, shared, c.unbundled)
	part, err := a.writeBundlePart(ctx, w.Repo.Repo, prerequisites)
	if _, gitFailed := errors.AsType[*proc.ExitError](err); gitFailed {
		// A partial clone may never have fetched the older blobs of a branch that is on the remote.
		if err := fileio.Remove(a.file(bundleName)); err != nil {
			return err
		}
		part, err = a.writeBundlePart(ctx, w.Repo.Repo, slices.Concat(prerequisites, remoteAndBaseTips(w.Branches)))
	}
	if err != nil {
		return err
	}
	a.Bundle = &part
	a.Needs, err = git.BundleNeeds(a.file(bundleName))
	return err
}

func (a *Archive) writeBundlePart(ctx context.Context, repo *git.Repo, prerequisites []git.OID) (Part, error) {
	return a.writePart(bundleName, func(out io.Writer) error {
		return repo.WriteBundle(ctx, out, a.refNames(), prerequisites)
	})
}

func remoteAndBaseTips(b inventory.Branches) (tips []git.OID) {
	for name, ref := range b.Refs {
		if strings.HasPrefix(name, git.RemotePrefix) || b.IsBase(strings.TrimPrefix(name, git.BranchPrefix)) {
			tips = append(tips, ref.Commit)
		}
	}
	return tips
}
