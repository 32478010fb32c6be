package reclaim

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
)

// adminStagingDir is where the admin folder is, whole but out of git's sight, while it is being deleted or built.
func (j journalEntry) adminStagingDir() string { return filepath.Join(string(j.GitDir), j.tempName()) }

// adminTrashDir is where the admin folder is while it is no longer whole.
func (j journalEntry) adminTrashDir() string { return j.adminStagingDir() + "-scrap" }

func (j journalEntry) lockReason() string { return inventory.OwnLock + " (" + j.Token + ")" }

// ownsAdmin checks that the admin folder is still the one we locked: git gives freed names to new worktrees.
func (j journalEntry) ownsAdmin() bool {
	if j.ofStray() {
		return false
	}
	reason, _ := j.worktree().LockReason()
	return reason == j.lockReason()
}

// lockAdmin keeps `git gc` and `git worktree prune` from the admin folder while the worktree is staged.
func (j journalEntry) lockAdmin() error {
	if j.ofStray() {
		return nil
	}
	// By rename, so that the lock is never there without the reason that shows it to be ours.
	draft := filepath.Join(string(j.Admin), j.tempName())
	if err := os.WriteFile(draft, []byte(j.lockReason()), 0o666); err != nil {
		return err
	}
	if err := fileio.Sync(draft); err != nil {
		return err
	}
	if err := folder.Rename(draft, filepath.Join(string(j.Admin), git.LockFile)); err != nil {
		return err
	}
	return fileio.Sync(string(j.Admin))
}

// lapsedLockName is what a lapsed lock is called while ours stands in its place.
func (j journalEntry) lapsedLockName() string { return j.tempName() + "-lapsed" }

// setLockAside makes way for our lock. It returns fs.ErrExist if the lock is no longer the one that lapsed.
func (j journalEntry) setLockAside(lapsed *policy.StaleLock) error {
	if lapsed == nil {
		return nil
	}
	reason, locked := j.worktree().LockReason()
	if !locked {
		return nil
	}
	if reason != lapsed.Reason {
		return fs.ErrExist
	}
	admin := string(j.Admin)
	return folder.Rename(filepath.Join(admin, git.LockFile), filepath.Join(admin, j.lapsedLockName()))
}

// unlockAdmin lifts our lock, and puts back one that was set aside for it.
func (j journalEntry) unlockAdmin() error {
	if j.ofStray() {
		return nil
	}
	if err := fileio.Remove(filepath.Join(string(j.Admin), j.tempName())); err != nil {
		return err
	}
	lock := filepath.Join(string(j.Admin), git.LockFile)
	if j.ownsAdmin() {
		if err := fileio.Remove(lock); err != nil {
			return err
		}
	}
	lapsed := filepath.Join(string(j.Admin), j.lapsedLockName())
	if !fileio.Exists(lapsed) {
		return nil
	}
	err := folder.Rename(lapsed, lock)
	if errors.Is(err, fs.ErrExist) { // somebody has locked it anew
		return fileio.Remove(lapsed)
	}
	return err
}

// hideAdmin takes our admin folder out of git's sight, all at once. One in a lower layer of overlayfs stays.
func (j journalEntry) hideAdmin() error {
	if !j.ownsAdmin() {
		return nil
	}
	err := folder.Rename(string(j.Admin), j.adminStagingDir())
	if errors.Is(err, syscall.EXDEV) {
		return nil
	}
	return err
}

// hiddenAdmin returns where our admin folder is after hideAdmin, or "" if it is gone.
func (j journalEntry) hiddenAdmin() string {
	switch {
	case fileio.Exists(j.adminStagingDir()):
		return j.adminStagingDir()
	case j.ownsAdmin():
		return string(j.Admin)
	}
	return ""
}

// showAdmin puts the staged admin folder, if there is one, in its place.
func (j journalEntry) showAdmin() error {
	if !fileio.Exists(j.adminStagingDir()) {
		return nil
	}
	if err := dropGitLocks(j.adminStagingDir()); err != nil {
		return err
	}
	// `git worktree prune` deletes an empty worktrees folder.
	if err := os.MkdirAll(filepath.Dir(string(j.Admin)), 0o777); err != nil {
		return err
	}
	return folder.Rename(j.adminStagingDir(), string(j.Admin))
}

// dropGitLocks deletes the lock files in a staged admin folder. A git that took one just before the
// folder moved could not delete it again, and every later git would fail on it.
func dropGitLocks(admin string) error {
	return filepath.WalkDir(admin, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && git.IsWriteLock(path) {
			return os.Remove(path)
		}
		return nil // what cannot be read, git cannot have locked
	})
}

// dropAdmin deletes our admin folder.
func (j journalEntry) dropAdmin(ctx context.Context) error {
	if err := j.hideAdmin(); err != nil {
		return err
	}
	if j.ownsAdmin() { // it could not be moved
		if err := j.worktree().Unlist(); err != nil {
			return err
		}
		return folder.Discard(ctx, string(j.Admin))
	}
	if fileio.Exists(j.adminStagingDir()) {
		if err := folder.Rename(j.adminStagingDir(), j.adminTrashDir()); err != nil {
			return err
		}
	}
	return folder.Discard(ctx, j.adminTrashDir())
}

// checkAdminUnchanged walks the admin folder, which is now at dir, once more.
func (j journalEntry) checkAdminUnchanged(ctx context.Context, seen *folder.Node, dir string) error {
	if j.ofStray() {
		return nil
	}
	now, err := folder.Walk(ctx, dir)
	if err != nil {
		return err
	}
	matters := func(rel string, n *folder.Node) bool {
		ours := rel == git.LockFile || rel == j.tempName() || rel == j.lapsedLockName()
		// Merely reading a split index touches its shared part, and a socket is a dead fsmonitor's.
		return !ours && !git.IsSharedIndex(n.Name) && n.Type() != unix.S_IFSOCK
	}
	if path := seen.Filter("", matters).Difference(now.Filter("", matters)); path != "" {
		return changedError("git's " + path)
	}
	return nil
}
