package reclaim

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Reopen sees to it that an archive's worktree is at its old path, and returns nil if it was there
// already. Current is the git folder to try if the repository has moved.
func (e *Engine) Reopen(
	ctx context.Context, a *archive.Archive, current string, mode archive.DependencyMode,
) (*Restored, error) {
	path := string(a.Path)
	lock, err := e.lockAndRecover(ctx, path, wait)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if git.IsCheckout(path) { // whoever had the lock before us restored it
		return nil, nil
	}
	if a.IsStray() {
		return e.reopenStray(ctx, a)
	}
	repo, err := a.OpenRepository(ctx, string(a.GitDir), current)
	if err != nil {
		return nil, err
	}
	clearEmptyFolders(ctx, path)
	rebuilt, err := e.rebuildIfNewer(ctx, a, repo)
	if rebuilt != nil || err != nil {
		return rebuilt, err
	}
	return e.restoreLocked(ctx, a, Destination{Repo: repo, Path: path, Dependencies: mode})
}

// clearEmptyFolders empties a folder that holds only folders: a tool may have made the one that it was about to enter.
func clearEmptyFolders(ctx context.Context, path string) {
	made, err := folder.Walk(ctx, path)
	if err != nil {
		return
	}
	onlyFolders := true
	made.Each(func(n *folder.Node) { onlyFolders = onlyFolders && n.IsDir() })
	if !onlyFolders {
		return
	}
	for i := range made.Children {
		child := &made.Children[i]
		_ = folder.Delete(filepath.Join(path, child.Name), child) // if it stays, the restore says so
	}
}

// rebuildIfNewer makes the worktree at the archive's path from its admin folder, if that is left and has moved on
// since the archive. Otherwise it returns nil. It needs the lock of the path.
func (e *Engine) rebuildIfNewer(ctx context.Context, a *archive.Archive, repo *git.Repo) (*Restored, error) {
	worktrees, err := repo.Worktrees()
	i := slices.IndexFunc(worktrees, func(w git.Worktree) bool { return w.Path == string(a.Path) })
	if err != nil || i < 0 {
		return nil, err
	}
	w := worktrees[i]
	if _, locked := w.LockReason(); locked || !Vacant(w.Path) { // the restore refuses both, and says why
		return nil, nil
	}
	client, err := repo.In(ctx, w)
	if err != nil {
		return nil, err
	}
	head, err := client.Head(ctx, nil)
	if err != nil {
		return nil, err
	}
	if head.Commit == a.Head && head.Branch == string(a.Branch) {
		staged, err := client.WithoutFiles().StagedEdits(ctx, a.IndexTree)
		if err != nil || len(staged) == 0 {
			return nil, err
		}
	}
	if err := fileio.Remove(w.Path); err != nil { // at most an empty folder
		return nil, err
	}
	if err := e.checkOutIndex(ctx, repo.GitDir, w, client); err != nil {
		return nil, err
	}
	now := *a
	now.Branch = text.Raw(head.Branch)
	now.Head = head.Commit
	note := "git's record of it is newer than its archive, so the files are those of its index; for the archive's: " +
		RestoreBeside(a, w.Path)
	e.logArchive(ctx, state.Restored, &now, "from git's record of it, which is newer than the archive", Space{})
	outcome := archive.Outcome{Detached: head.Branch == "", Notes: []string{note}}
	return &Restored{Archive: &now, Path: w.Path, Outcome: outcome}, nil
}

// RebuildFromIndex makes the folder of a worktree whose admin folder is left, and with it what was staged.
func (e *Engine) RebuildFromIndex(ctx context.Context, w *inventory.Worktree) error {
	lock, err := e.lockAndRecover(ctx, w.Path, wait)
	if err != nil {
		return err
	}
	defer lock.Release()
	return e.checkOutIndex(ctx, w.Repo.GitDir, w.Worktree, w.Git)
}

// checkOutIndex needs the lock of the path. Its entry is that of a restore which never gets an admin
// folder of its own, so a rollback deletes only what is staged.
func (e *Engine) checkOutIndex(ctx context.Context, gitDir string, w git.Worktree, client git.Client) error {
	entry := newEntry(restoring, gitDir, w)
	if err := e.writeEntry(entry); err != nil {
		return err
	}
	if err := stageFromIndex(ctx, entry, client); err != nil {
		return e.abort(ctx, entry, err)
	}
	return e.finishOrRollBack(ctx, entry)
}

func stageFromIndex(ctx context.Context, entry journalEntry, client git.Client) error {
	client.WorkTree = entry.stagingDir()
	if err := os.MkdirAll(client.WorkTree, 0o777); err != nil {
		return err
	}
	link := git.Link{File: string(entry.Path) + "/.git", Target: string(entry.Admin)}
	if err := os.WriteFile(client.WorkTree+"/.git", []byte(link.Content("")), 0o666); err != nil {
		return err
	}
	if err := client.CheckOutIndex(ctx); err != nil {
		return err
	}
	if err := fileio.Barrier(client.WorkTree); err != nil {
		return err
	}
	return folder.Rename(client.WorkTree, string(entry.Path))
}
