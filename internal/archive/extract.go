package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

// extract streams every entry with its bytes, taking those of the Listed files from git.
// Listed entries come last, as InWorktree.
func (a *Archive) extract(ctx context.Context, objects git.Client, visit Visitor) error {
	tree, err := objects.ListTree(ctx, a.IndexTree)
	if err != nil {
		return err
	}
	var files []folder.Entry
	var ids []git.OID
	err = a.Entries(ctx, wholeIndex(tree, func(area Area, e folder.Entry, content io.Reader) error {
		switch {
		case area != Listed:
			return visit(area, e, content)
		case e.Type() == unix.S_IFSOCK:
			return visit(InWorktree, e, nil)
		}
		blob, tracked := tree.File(e.Path)
		if !tracked {
			return damaged(a.Dir, filesName, fmt.Errorf("it lists %q, which its commit lacks", e.Path))
		}
		files, ids = append(files, e), append(ids, blob.ID)
		return nil
	}))
	if err != nil {
		return err
	}
	return objects.ReadBlobs(ctx, ids, func(i int, _ int64, content io.Reader) error { return visit(InWorktree, files[i], content) })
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
	err = a.extract(ctx, repo.Client, func(area Area, e folder.Entry, content io.Reader) error {
		if area != InWorktree {
			return nil
		}
		// Whatever now stands at the path, or at a folder above it, is newer.
		if err := b.Add(e, content); !errors.Is(err, fs.ErrExist) && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, syscall.ELOOP) {
			return err
		}
		return nil
	})
	return errors.Join(err, b.Close())
}

func missingObjects(ctx context.Context, c git.Client, ids []git.OID) (missing []string, err error) {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = string(id)
	}
	objects, err := c.Lookup(ctx, names)
	for i, object := range objects {
		if object.ID == "" {
			missing = append(missing, names[i])
		}
	}
	return missing, err
}

// refsHold reports whether the repository still has the archive's refs as they were written.
func (a *Archive) refsHold(ctx context.Context, repo *git.Repo) (bool, error) {
	names := make([]string, len(a.Refs))
	for i, ref := range a.Refs {
		names[i] = string(ref.Name)
	}
	objects, err := repo.Lookup(ctx, names)
	for i, object := range objects {
		if object.ID != git.OID(a.Refs[i].Value) {
			return false, nil
		}
	}
	return err == nil, err
}

// wrongRepository is the code of the error for a repository that cannot take an archive's objects.
const wrongRepository = "wrong-repository"

// checkFit returns an error unless the archive's objects can go into the repository.
func (a *Archive) checkFit(ctx context.Context, repo *git.Repo) error {
	if repo.ObjectFormat() != a.ObjectFormat {
		return fault.Failed(wrongRepository, "archive %s names objects by %s, and %s by %s", a.ID, a.ObjectFormat, repo.Path, repo.ObjectFormat()).
			Next("name a clone of %s with --repo", a.Repository)
	}
	missing, err := missingObjects(ctx, repo.Client, a.Needs)
	if err == nil && len(missing) > 0 {
		err = fault.Failed(wrongRepository, "%s lacks commits that archive %s builds on", repo.Path, a.ID).Naming(missing).
			Next("run `git -C %s fetch`, or name a full clone of %s with --repo", text.ShellQuote(repo.Path), a.Repository)
	}
	return err
}

// unbundle stores the bundle's objects with the client, which is the repository or a scratch one on top of it.
func (a *Archive) unbundle(ctx context.Context, repo *git.Repo, into git.Client) error {
	if err := a.checkFit(ctx, repo); err != nil || a.Bundle == nil {
		return err
	}
	if err := a.checkBundle(); err != nil {
		return err
	}
	return into.Unbundle(ctx, a.file(bundleName))
}

// withObjects lends use a client that can read the archive's objects, and leaves the repository as it is.
func (a *Archive) withObjects(ctx context.Context, repo *git.Repo, use func(git.Client) error) error {
	if held, err := a.refsHold(ctx, repo); err != nil {
		return err
	} else if held {
		return use(repo.Client)
	}
	return folder.WithTemp(ctx, func(dir string) error {
		scratch, err := repo.Scratch(dir)
		if err == nil {
			err = a.unbundle(ctx, repo, scratch)
		}
		if err != nil {
			return err
		}
		return use(scratch)
	})
}

// ensureObjects gives the repository the archive's objects, and refs that keep gc from them.
func (a *Archive) ensureObjects(ctx context.Context, repo *git.Repo) error {
	if held, err := a.refsHold(ctx, repo); held || err != nil {
		return err
	}
	err := a.unbundle(ctx, repo, repo.Client)
	refs := refMap(a.Refs)
	if fault.Is(err, Damaged) { // the objects may have outlived their refs
		if whole, _ := repo.Whole(ctx, git.Range{From: slices.Collect(maps.Values(refs)), Not: a.Needs}); whole {
			err = nil
		}
	}
	if err != nil {
		return err
	}
	if a.Bundle == nil { // HEAD is all there is to keep
		refs = map[string]git.OID{a.Ref(): a.Head}
	}
	return repo.SetRefs(ctx, refs)
}

// Belongs reports whether the repository is evidently the archive's own, moved or cloned anew.
func (a *Archive) Belongs(ctx context.Context, repo *git.Repo) bool {
	held, _ := a.refsHold(ctx, repo)
	return held || (len(a.Needs) > 0 && a.checkFit(ctx, repo) == nil)
}
