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
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/proc"
)

// maxSharedHistory bounds how much of the local bases' own history a bundle repeats. Without
// it, each archive of a repository with no remote would be as large as the repository.
const maxSharedHistory = 256 << 10

// bundlePrerequisites returns the commits whose history a bundle leaves out: the remote bases,
// and the local ones too if they have much history of their own.
func (wr *Writer) bundlePrerequisites(ctx context.Context, w *inventory.Worktree) ([]git.OID, error) {
	remote := w.Branches.Tips(func(b merged.Base) bool { return b.Remote })
	all := w.Branches.Tips(merged.AnyBase)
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
// Tags are the values of those of the archive's refs that are no commits.
func (wr *Writer) writeBundle(ctx context.Context, a *Archive, c *committer, tags []git.OID) error {
	w := c.Worktree
	prerequisites, err := wr.bundlePrerequisites(ctx, w)
	if err != nil {
		return err
	}
	if len(a.Refs) > 1 || a.hasStash() || w.Landed != merged.ByMerge {
		shared, err := w.SharedHistory(ctx, slices.Collect(maps.Values(refMap(a.Refs))), prerequisites)
		if err != nil {
			return err
		}
		prerequisites = slices.Concat(prerequisites, shared)
	}
	err = a.writeBundleBeyond(ctx, c, tags, prerequisites)
	if _, gitFailed := errors.AsType[*proc.ExitError](err); !gitFailed {
		return err
	}
	// A partial clone may never have fetched the older blobs of a branch that is on the remote.
	if err := fileio.Remove(a.file(bundleName)); err != nil {
		return err
	}
	return a.writeBundleBeyond(ctx, c, tags, slices.Concat(prerequisites, remoteAndBaseTips(w.Branches)))
}

// writeBundleBeyond writes no bundle if the prerequisites hold all that the refs point at.
func (a *Archive) writeBundleBeyond(ctx context.Context, c *committer, tags, prerequisites []git.OID) error {
	refs := refMap(a.Refs)
	beyond, err := c.Repo.CommitIDs(ctx, git.Range{From: slices.Collect(maps.Values(refs)), Not: prerequisites})
	if err != nil {
		return err
	}
	// Git would leave a ref to one of the other commits out of the bundle, and not say that it is needed.
	var bundled []string
	a.Needs = nil
	for _, name := range a.refNames() {
		if id := refs[name]; slices.Contains(beyond, id) || slices.Contains(tags, id) {
			bundled = append(bundled, name)
		} else {
			a.Needs = append(a.Needs, id)
		}
	}
	if len(bundled) == 0 {
		return nil
	}
	part, err := a.writePart(bundleName, func(out io.Writer) error {
		return c.Repo.WriteBundle(ctx, out, bundled, slices.Concat(prerequisites, c.unbundled))
	})
	if err != nil {
		return err
	}
	a.Bundle = &part
	needs, err := git.BundleNeeds(a.file(bundleName))
	a.Needs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Needs, needs))))
	return err
}

func remoteAndBaseTips(b merged.Branches) (tips []git.OID) {
	for name, ref := range b.Refs {
		if strings.HasPrefix(name, git.RemotePrefix) || b.IsBase(strings.TrimPrefix(name, git.BranchPrefix)) {
			tips = append(tips, ref.Commit)
		}
	}
	return tips
}
