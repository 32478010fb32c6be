package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// extract streams every entry with its bytes, taking those of the Listed files from git.
// Kept entries follow the stored ones, and Listed entries come last, as InWorktree.
func (a *Archive) extract(ctx context.Context, objects git.Client, visit Visitor) error {
	if a.IsStray() {
		return a.extractStray(ctx, visit)
	}
	tree, err := objects.ListTree(ctx, a.IndexTree)
	if err != nil {
		return err
	}
	var files []folder.Entry
	var ids []git.OID
	err = a.Entries(ctx, a.wholeIndex(ctx, objects, tree, func(area Area, e folder.Entry, content io.Reader) error {
		switch {
		case area != Listed:
			return visit(area, e, content)
		case e.Type() == unix.S_IFSOCK:
			return visit(InWorktree, e, nil)
		}
		blob, tracked := tree.File(e.Path)
		if !tracked {
			return damaged(a.Dir, a.filesPart(), fmt.Errorf("it lists %q, which its commit lacks", e.Path))
		}
		files = append(files, e)
		ids = append(ids, blob.ID)
		return nil
	}))
	if err != nil {
		return err
	}
	if err := a.extractKept(ctx, visit); err != nil {
		return err
	}
	return objects.ReadBlobs(ctx, ids, func(i int, _ int64, content io.Reader) error {
		return visit(InWorktree, files[i], content)
	})
}

// Refill puts back into dir the entries of the worktree that are not there, to undo a deletion that has begun.
func (a *Archive) Refill(ctx context.Context, repo *git.Repo, dir string) error {
	if err := a.CheckFiles(); err != nil {
		return err
	}
	b, err := folder.NewExactBuilder(dir)
	if err != nil {
		return err
	}
	add := func(area Area, e folder.Entry, content io.Reader) error {
		if area != InWorktree {
			return nil
		}
		err := b.Add(e, content)
		if errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
			return nil // whatever now stands at the path, or at a folder above it, is newer
		}
		return err
	}
	err = a.extract(ctx, repo.Client, add)
	if err == nil {
		err = a.refillDependencies(ctx, dir)
	}
	closeErr := b.Close()
	return errors.Join(err, closeErr)
}
