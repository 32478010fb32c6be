package reclaim

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// putBack returns the folder to its place, and lifts our lock.
func putBack(in intent) error {
	if state.Exists(in.aside()) {
		if err := folder.Merge(in.aside(), string(in.Path), in.mark()); err != nil {
			return err
		}
	}
	return in.unlockAdmin()
}

// undoRemoval is for a removal that has deleted nothing.
func (e *Engine) undoRemoval(ctx context.Context, in intent) error {
	if err := putBack(in); err != nil {
		return err
	}
	// If the worktree has vanished since, by another hand, a whole archive is worth keeping.
	if a, err := archive.Load(string(in.Archive)); err == nil && !a.FolderMissing && !state.Exists(string(in.Path)) {
		return nil
	}
	return erase(ctx, in)
}

func erase(ctx context.Context, in intent) error {
	repo, err := git.Open(ctx, string(in.GitDir))
	if errors.Is(err, git.ErrNoRepository) {
		repo, err = nil, nil
	}
	if err != nil {
		return err
	}
	return archive.Erase(ctx, repo, string(in.Archive))
}

// refill undoes a removal that has begun to delete. The archive stays.
func (e *Engine) refill(ctx context.Context, in intent) error {
	a, err := archive.Load(string(in.Archive))
	if err != nil {
		return err
	}
	repo, err := git.Open(ctx, string(in.GitDir))
	if err != nil {
		return err
	}
	dir := in.aside()
	if !state.Exists(dir) {
		dir = string(in.Path)
	}
	if !a.FolderMissing {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := a.Refill(ctx, repo, dir); err != nil {
			return err
		}
	}
	if err := putBack(in); err != nil {
		return err
	}
	e.logArchive(ctx, state.Undone, a, "something was written during the removal; build output may need rebuilding", 0)
	return nil
}

// resumeDeletion finishes a removal that was killed while it deleted. The walk of that time
// is lost, so the archive says what may go.
func (e *Engine) resumeDeletion(ctx context.Context, in intent) error {
	a, err := archive.Load(string(in.Archive))
	if err == nil {
		err = a.CheckFiles()
	}
	if err != nil {
		return err
	}
	if state.Exists(in.aside()) {
		var archived *folder.Node
		if archived, err = stillArchived(ctx, a, in.aside()); err == nil {
			err = e.deleteAside(ctx, in, archived)
		}
	} else { // all was deleted, and anything at the path came later
		err = in.dropAdmin(ctx)
	}
	if _, undone := errors.AsType[guardError](err); undone {
		return nil
	}
	if err == nil {
		e.logArchive(ctx, state.Removed, a, "finished after an interruption", 0)
	}
	return err
}

// stillArchived walks dir, and returns the entries that are as the archive has them, or are its dropped build output.
func stillArchived(ctx context.Context, a *archive.Archive, dir string) (*folder.Node, error) {
	root, err := folder.Walk(ctx, dir)
	if err != nil {
		return nil, err
	}
	same := map[*folder.Node]bool{}
	err = a.Entries(ctx, func(area archive.Area, e folder.Entry, _ io.Reader) error {
		if n := root.Find(e.Path); n != nil && area != archive.InAdmin {
			same[n] = n.IsDir() || (n.ModTime().Equal(e.Modified) && (!n.IsFile() || e.LinkTo != "" || n.Size == e.Size))
		}
		return nil
	})
	return root.Filter("", func(rel string, n *folder.Node) bool {
		if unchanged, listed := same[n]; listed {
			return unchanged
		}
		dropped := slices.ContainsFunc(a.Dropped, func(build text.Raw) bool { return text.Within(rel, string(build)) })
		return dropped && (n.IsDir() || n.Changed <= a.Created.UnixNano() || n.ModTime().Before(a.Created))
	}), err
}
