package reclaim

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
)

// stageForDeletion renames the worktree, after which no path leads into it, and makes sure that nobody
// is inside and nothing has changed. It looks for processes first: one that leaves has written by then.
// It reports whether the folder had to stay in place.
func (e *Engine) stageForDeletion(ctx context.Context, a Assessment, entry journalEntry) (inPlace bool, err error) {
	w := a.Worktree
	if err := e.checkUnleased(ctx, a); err != nil {
		return false, err
	}
	err = entry.setLockAside(w.Facts.StaleLock)
	if err == nil {
		err = entry.lockAdmin()
	}
	if errors.Is(err, fs.ErrExist) {
		finding, _, _ := inventory.LockFinding(entry.worktree())
		return false, guardError{policy.KeepBecause(policy.Locked, finding)}
	}
	if err != nil {
		return false, err
	}
	if err := e.stopMonitors(ctx, w); err != nil {
		return false, err
	}
	if w.Files.Root != nil {
		err := folder.Rename(w.Path, entry.stagingDir())
		entry.InPlace = errors.Is(err, syscall.EXDEV)
		if err != nil && !entry.InPlace {
			return false, err
		}
	}
	entry.parkOutside()
	failpoint.Reached("aside")
	if err := e.checkUnused(ctx, w.Repo, a.Mode, append(entry.foldersOf(w), entry.stagingDir())...); err != nil {
		return false, err
	}
	if err := entry.checkOutsideUnchanged(ctx, w); err != nil {
		return false, err
	}
	if entry.pathRetaken() {
		return false, changedError("its folder")
	}
	return entry.InPlace, checkUnchanged(ctx, w, entry.stagingDir(), entry)
}

// checkUnleased comes after the journal entry is written and before anything moves. A session that takes
// its lease later finds the entry and waits, so none sees its folder vanish, even for a moment.
func (e *Engine) checkUnleased(ctx context.Context, a Assessment) error {
	leases, err := inuse.Leases{Dirs: e.dirs}.List()
	for _, lease := range leases {
		if pathname.Reaches(string(lease.Dir), a.Worktree.Path) && lease.Open() {
			return e.checkUnused(ctx, a.Worktree.Repo, a.Mode, a.Worktree.Path)
		}
	}
	return err
}

// checkUnused makes sure that nobody is in a worktree's folders. The first is the one that sessions know it by.
func (e *Engine) checkUnused(ctx context.Context, repo *inventory.Repository, mode policy.Mode, dirs ...string) error {
	users, err := inventory.Scanner{Dirs: e.dirs}.Probe(repo).Take(ctx)
	if err != nil {
		return err
	}
	facts := policy.Facts{Findings: inventory.UseFindings(users, dirs...)}
	if verdict, blocked := policy.Blocker(policy.Removing, mode, facts); blocked {
		return guardError{verdict}
	}
	return nil
}

// checkUnchanged walks the worktree, which is now at dir, and its admin folder once more.
func checkUnchanged(ctx context.Context, w *inventory.Worktree, dir string, entry journalEntry) error {
	if w.Files.Root != nil {
		now, err := folder.Walk(ctx, dir)
		if err != nil {
			return err
		}
		if path := w.Files.Root.Difference(now); path != "" {
			return changedError(path)
		}
	}
	return entry.checkAdminUnchanged(ctx, w.Files.Admin, w.Admin)
}

// deleteStaged deletes the entries that were seen, and returns the bytes that this gave back.
// If anything else turns up, the whole worktree goes back.
func (e *Engine) deleteStaged(ctx context.Context, entry journalEntry, seen *inventory.Files) (int64, error) {
	failpoint.Reached("delete")
	deleted, err := e.deleteFolder(entry, seen.Root)
	if err == nil {
		err = hideUnchangedAdmin(ctx, entry, seen.Admin)
	}
	if err != nil {
		return 0, e.abort(ctx, e.advance(entry, refilling), err)
	}
	deleted += measureAdmin(ctx, entry.hiddenAdmin())
	failpoint.Reached("drop admin")
	return deleted, entry.dropAdmin(ctx)
}

func (e *Engine) deleteFolder(entry journalEntry, root *folder.Node) (deleted int64, err error) {
	if root != nil {
		deleted, err = folder.DeleteAndMeasure(entry.stagingDir(), root)
	}
	if errors.Is(err, folder.ErrLeftOver) || (err == nil && fileio.Exists(string(entry.Path))) {
		return deleted, changedError("its folder")
	}
	return deleted, err
}

// hideUnchangedAdmin checks the admin folder once more, since it was within git's reach all this time.
func hideUnchangedAdmin(ctx context.Context, entry journalEntry, seen *folder.Node) error {
	if err := entry.hideAdmin(); err != nil {
		return err
	}
	if admin := entry.hiddenAdmin(); admin != "" {
		return entry.checkAdminUnchanged(ctx, seen, admin)
	}
	return nil
}
