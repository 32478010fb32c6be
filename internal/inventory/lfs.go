package inventory

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/lists"
)

// LFSObject is a file in the storage of git-lfs.
type LFSObject struct {
	Path   string
	SHA256 string // as its pointer says; nobody has read the file yet
}

// SharedLFS returns, by path, the LFS objects on this machine for those of the entries which are pointers
// that a base or somebody else's remote branch has.
func (w *Worktree) SharedLFS(ctx context.Context, entries []git.Entry) (map[string]LFSObject, error) {
	storage := w.Repo.LFSObjects()
	if len(entries) == 0 || w.Head.Commit == "" || !fileio.Exists(storage) {
		return nil, nil
	}
	shared, err := w.sharedBlobs(ctx)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e git.Entry) bool { return !shared[e.ID] })
	return FindLFSObjects(ctx, w.Git, storage, entries), ctx.Err()
}

// FindLFSObjects returns, by path, the objects in storage that the entries point to.
func FindLFSObjects(ctx context.Context, c git.Client, storage string, entries []git.Entry) map[string]LFSObject {
	sums, err := c.LFSPointers(ctx, entries)
	if err != nil { // a pointer that cannot be read leaves the files to be stored
		return nil
	}
	objects := map[string]LFSObject{}
	for rel, sum := range sums {
		path := filepath.Join(storage, git.LFSPath(sum))
		info, err := os.Lstat(path)
		if err == nil && info.Mode().IsRegular() {
			objects[rel] = LFSObject{Path: path, SHA256: sum}
		}
	}
	return objects
}

// sharedBlobs returns the files of the commits on which the worktree's own commits build.
func (w *Worktree) sharedBlobs(ctx context.Context) (map[git.OID]bool, error) {
	head := []git.OID{w.Head.Commit}
	bases := w.Branches.Tips(merged.AnyBase)
	others, err := w.SharedHistory(ctx, head, bases)
	if err != nil {
		return nil, err
	}
	own, err := w.Repo.Commits(ctx, git.Range{From: head, Not: slices.Concat(bases, others)})
	if err != nil {
		return nil, err
	}
	foundations := lists.Set(head)
	for _, commit := range slices.Backward(own) {
		delete(foundations, commit.ID)
		for _, parent := range commit.Parents {
			foundations[parent] = true
		}
	}
	blobs := map[git.OID]bool{}
	for commit := range foundations {
		tree, err := w.Repo.ListTree(ctx, commit)
		if err != nil {
			return nil, err
		}
		for _, e := range tree.Files {
			blobs[e.ID] = true
		}
	}
	return blobs, nil
}
