package reclaim

import (
	"context"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
)

// Enter takes a lease, and then sees to it that the worktree of its folder is there, from the
// archive a if that is not nil. A removal notes its intent before it last reads the leases, so
// either it sees this lease or we see its intent and wait for its end.
func (e *Engine) Enter(ctx context.Context, l inuse.Lease, a *archive.Archive) (*Restored, error) {
	if err := e.Leases().Renew(l); err != nil {
		return nil, err
	}
	dir := string(l.Dir)
	for _, path := range e.Unsettled() {
		if pathname.Within(dir, path) {
			lock, err := e.hold(ctx, path, true)
			if lock.Release(); err != nil {
				return nil, err
			}
		}
	}
	if !Vacant(dir) {
		return nil, nil
	}
	if a == nil {
		global, _ := config.Global(ctx) // the archives that matter are in remembered folders too
		if a = Holding(e.catalogNear(ctx, dir, global), dir); a == nil {
			return nil, nil
		}
	}
	return e.reopen(ctx, a, "")
}

// Holding returns the newest archive of the innermost worktree that dir was in, or nil.
func Holding(catalog archive.Catalog, dir string) (found *archive.Archive) {
	for _, a := range catalog.Archives {
		if pathname.Within(dir, string(a.Path)) && (found == nil || len(a.Path) > len(found.Path)) {
			found = a
		}
	}
	if found == nil {
		return nil
	}
	// Find passes over an archive of the bare admin folder that adds nothing to a whole one.
	if whole, err := catalog.Find(string(found.Path), ""); err == nil && whole.Path == found.Path {
		return whole
	}
	return found
}

// reopen restores to the old path. Current is the git folder to try if the repository has moved.
func (e *Engine) reopen(ctx context.Context, a *archive.Archive, current string) (*Restored, error) {
	path := string(a.Path)
	lock, err := e.hold(ctx, path, true)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if git.IsCheckout(path) { // whoever had the lock before us restored it
		return nil, nil
	}
	repo, err := RepositoryFor(ctx, a, "", current)
	if err != nil {
		return nil, err
	}
	// A tool may have made the folder that it was about to enter.
	if made, err := folder.Walk(ctx, path); err == nil && made.IsDir() {
		onlyFolders := true
		if made.Each(func(n *folder.Node) { onlyFolders = onlyFolders && n.IsDir() }); onlyFolders {
			for i := range made.Children {
				_ = folder.Delete(filepath.Join(path, made.Children[i].Name), &made.Children[i]) // if it stays, the restore says so
			}
		}
	}
	if rebuilt, err := e.rebuildIfNewer(ctx, a, repo); rebuilt != nil || err != nil {
		return rebuilt, err
	}
	restored, err := e.restoreHeld(ctx, a, Destination{Repo: repo, Path: path})
	return &restored, err
}

// RefuseAnother returns an error unless the checkout at the archive's path is on its branch, or was restored from it.
func RefuseAnother(ctx context.Context, a *archive.Archive) error {
	path := string(a.Path)
	repo, err := git.Open(ctx, inventory.GitDirAt(path))
	if err != nil {
		return occupied(a, path)
	}
	admin, _ := git.DirOf(path)
	restored := inventory.RestoredFrom(admin) == a.ID
	switch branch := repo.BranchAt(ctx, path); {
	case branch == "" && restored: // its branch had moved
	case branch != "" && branch == string(a.Branch) && (restored || repo.GitDir == string(a.GitDir)):
	default:
		return occupied(a, path)
	}
	return nil
}
