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
const maxSharedHistory = 16 << 20

// foundation returns the commits whose history a bundle leaves out.
func (wr *Writer) foundation(ctx context.Context, w *inventory.Worktree) ([]git.OID, error) {
	remote := w.Branches.Tips(func(b inventory.Base) bool { return b.Remote })
	all := w.Branches.Tips(inventory.AnyBase)
	if len(all) == len(remote) {
		return remote, nil
	}
	key := fmt.Sprint(w.Repo.GitDir, all, remote)
	if known, ok := wr.foundations.Load(key); ok {
		return known, nil
	}
	size, err := w.Repo.DiskUsage(ctx, git.Range{From: all, Not: remote})
	if err != nil {
		return nil, err
	}
	// No repository could read a bundle that ends at a shallow boundary.
	if size > maxSharedHistory || (len(remote) == 0 && fileio.Exists(w.Repo.GitDir+"/shallow")) {
		remote = all
	}
	wr.foundations.Store(key, remote)
	return remote, nil
}

// writeBundle stores what the foundation lacks, unless HEAD is all that a restore needs and is in it.
func (wr *Writer) writeBundle(ctx context.Context, a *Archive, w *inventory.Worktree, onlyHead bool) error {
	not, err := wr.foundation(ctx, w)
	if err != nil {
		return err
	}
	if onlyHead && w.Landed == inventory.Merged {
		if lacking, err := w.Repo.CommitIDs(ctx, git.Range{From: []git.OID{a.Head}, Not: not}); err != nil || len(lacking) == 0 {
			a.Needs = []git.OID{a.Head}
			return err
		}
	}
	write := func(out io.Writer) error {
		return w.Repo.WriteBundle(ctx, out, slices.Sorted(maps.Keys(refMap(a.Refs))), not)
	}
	part, err := a.writePart(bundleName, write)
	if _, exited := errors.AsType[*proc.ExitError](err); exited {
		// A partial clone may never have fetched the older blobs of a branch that is on the remote.
		for name, ref := range w.Branches.Refs {
			if strings.HasPrefix(name, git.RemotePrefix) || w.Branches.IsBase(strings.TrimPrefix(name, git.BranchPrefix)) {
				not = append(slices.Clip(not), ref.Commit)
			}
		}
		if err = fileio.Remove(a.file(bundleName)); err == nil {
			part, err = a.writePart(bundleName, write)
		}
	}
	if err != nil {
		return err
	}
	a.Bundle = &part
	a.Needs, err = git.BundleNeeds(a.file(bundleName))
	return err
}
