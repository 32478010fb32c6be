package reclaim

import (
	"context"
	"errors"
	"io"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// resumeDeletion finishes a removal that was killed while it deleted. Anything may have happened
// since, so every check is made again, with the archive in place of the walk of that time.
func (e *Engine) resumeDeletion(ctx context.Context, in intent) error {
	a, repo, err := in.wayBack(ctx)
	if !fileio.Exists(in.aside()) && !fileio.Exists(in.adminAside()) && !in.ownsAdmin() {
		if err == nil {
			e.logResumed(ctx, a)
		}
		return in.dropAdmin(ctx)
	}
	if err == nil { // the files that are left may be the last copy of a blob
		err = errors.Join(a.Verify(ctx, repo.Repo)...)
	}
	if err != nil {
		return e.salvage(in, err)
	}
	err = e.deleteRest(ctx, in, a, repo)
	if _, guarded := errors.AsType[guardError](err); guarded {
		return e.refill(ctx, e.advance(in, refilling))
	}
	if err != nil {
		return err
	}
	e.logResumed(ctx, a)
	return in.dropAdmin(ctx)
}

func (e *Engine) logResumed(ctx context.Context, a *archive.Archive) {
	e.logArchive(ctx, state.Removed, a, "finished after an interruption", 0)
}

// deleteRest deletes what is left of the folder, and checks the admin folder.
func (e *Engine) deleteRest(ctx context.Context, in intent, a *archive.Archive, repo *inventory.Repository) error {
	if a.FolderMissing && fileio.Exists(string(in.Path)) {
		return changedError("its folder")
	}
	if fileio.Exists(in.aside()) {
		// Whoever wrote to the path meant the worktree, unless they made a new checkout there.
		if in.pathRetaken() && !git.IsCheckout(string(in.Path)) {
			return changedError("its folder")
		}
		if err := e.unused(ctx, repo, in.aside()); err != nil {
			return err
		}
		archived, err := stillArchived(ctx, a, archive.InWorktree, in.aside())
		if err != nil {
			return err
		}
		if folder.Delete(in.aside(), archived) != nil { // something is new, or can no longer be deleted
			return changedError("its folder")
		}
	}
	if err := in.hideAdmin(); err != nil || in.adminNow() == "" {
		return err
	}
	archived, err := stillArchived(ctx, a, archive.InAdmin, in.adminNow())
	if err != nil {
		return err
	}
	return in.adminUnchanged(ctx, archived, in.adminNow())
}

// stillArchived walks dir, and returns the entries that are as that area of the archive has them, or are its dropped build output.
func stillArchived(ctx context.Context, a *archive.Archive, area archive.Area, dir string) (*folder.Node, error) {
	root, err := folder.Walk(ctx, dir)
	if err != nil {
		return nil, err
	}
	same := map[*folder.Node]bool{}
	err = a.Entries(ctx, func(of archive.Area, e folder.Entry, _ io.Reader) error {
		sized := e.LinkTo == ""
		if of == archive.StrippedIndex {
			of, e.Path, sized = archive.InAdmin, "index", false
		}
		if n := root.Find(e.Path); n != nil && (of == archive.InAdmin) == (area == archive.InAdmin) {
			// The deletion itself changes the modes and times of folders.
			same[n] = n.Type() == e.Type() &&
				(n.IsDir() || (uint32(n.Mode) == e.Mode && n.ModTime().Equal(e.Modified) && (!n.IsFile() || !sized || n.Size == e.Size)))
		}
		return nil
	})
	return root.Filter("", func(rel string, n *folder.Node) bool {
		if unchanged, listed := same[n]; listed || area == archive.InAdmin {
			return unchanged
		}
		dropped := slices.ContainsFunc(a.Dropped, func(build text.Raw) bool { return pathname.Within(rel, string(build)) })
		return dropped && (n.IsDir() || n.Changed <= a.Created.UnixNano() || n.ModTime().Before(a.Created))
	}), err
}

// keepCheckout gives its record to a new worktree whose files were all there when its making was
// killed. It has looked whole ever since, so someone may have worked in it.
func (in intent) keepCheckout() error {
	if in.Phase != creating {
		return nil
	}
	admin, _ := git.DirOf(string(in.Path))
	if in.Admin = text.Raw(admin); admin == "" || !in.ownsAdmin() || !fileio.Exists(admin+"/index") {
		return nil
	}
	return task.Store{GitDir: string(in.GitDir)}.Revive(in.worktree(), in.RecordID, []byte(in.Record))
}
