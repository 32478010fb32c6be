package reclaim

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// putBack returns the staged folder to its place, and lifts our lock.
func (e *Engine) putBack(entry journalEntry) error {
	if !entry.InPlace && fileio.Exists(entry.stagingDir()) {
		if err := e.moveStagedBack(entry); err != nil {
			return err
		}
	}
	// Git would prune an admin folder that is unlocked, if a power cut took the folder from its place again.
	if err := fileio.Barrier(string(entry.Path)); err != nil {
		return err
	}
	return entry.unlockAdmin()
}

func (e *Engine) moveStagedBack(entry journalEntry) error {
	if err := entry.takeBackFromArchive(); err != nil {
		return err
	}
	path := string(entry.Path)
	suffix := olderSuffix()
	switch {
	case entry.displaced() && entry.ofStray():
		path += suffix
		const message = "a checkout is now at %s, so the stray that was there is at %s"
		e.warn(fault.Failed("displaced", message, entry.Path, path).
			Next("to remove it: %s", text.Command("remove", "--force", path)))
	case entry.displaced():
		path += suffix
		const message = "another checkout is now at %s, so the worktree that was there is at %s"
		e.warn(fault.Failed("displaced", message, entry.Path, path).
			Next("tell git of its new place: git -C %s worktree repair", text.ShellQuote(path)))
	case entry.Phase != restoring && fileio.Exists(path):
		const message = "something wrote to %s while it was being removed, and the worktree is back around that"
		e.warn(fault.Failed("merged", message, path).
			Next("if a file was made anew, the name of the older one ends in %s", suffix))
	}
	return folder.Merge(entry.stagingDir(), path, suffix)
}

// olderSuffix is for a file whose name was taken while it was staged. It is new each time, since that can happen again.
func olderSuffix() string { return ".before-" + state.RandomHex(6) }

// displaced reports whether another checkout has taken the path of the staged folder.
// Merge moves a .git file first, so two of them are never both ours.
func (j journalEntry) displaced() bool {
	return j.strayDisplaced() || (git.IsCheckout(j.stagingDir()) && git.IsCheckout(string(j.Path)))
}

// rollBackRemoval is for a removal that has deleted nothing.
func (e *Engine) rollBackRemoval(ctx context.Context, entry journalEntry) error {
	// With the folder staged, our lock is all that keeps git from pruning the admin folder, or reusing its name.
	if !entry.ofStray() && fileio.Exists(entry.stagingDir()) && (entry.displaced() || !entry.ownsAdmin()) {
		id := filepath.Base(string(entry.Archive))
		const message = "%s may have lost its link to git while its removal was interrupted; archive %s has it as it was"
		e.warn(fault.Failed("unlinked", message, entry.Path, id).
			Next("if git no longer works there: %s --to PATH", text.Command("restore", id)))
		return e.putBack(e.advance(entry, returning))
	}
	if err := e.putBack(entry); err != nil {
		return err
	}
	// If somebody else has deleted the worktree or its admin folder since, a whole archive is worth keeping.
	if a, err := archive.Load(string(entry.Archive)); err == nil {
		folderVanished := !a.FolderMissing && !fileio.Exists(string(entry.Path))
		adminVanished := !entry.ofStray() && !fileio.Exists(string(entry.Admin))
		if (folderVanished || adminVanished) && a.CheckFiles() == nil {
			return nil
		}
	}
	return eraseArchive(ctx, entry)
}

// openArchive opens the archive of a removal, and its repository.
func (j journalEntry) openArchive(ctx context.Context) (*archive.Archive, *inventory.Repository, error) {
	a, err := archive.Load(string(j.Archive))
	if err != nil {
		return nil, nil, err
	}
	if err := a.CheckFiles(); err != nil {
		return nil, nil, err
	}
	repo, err := j.openRepository(ctx)
	return a, repo, err
}

// salvage handles a failure to use the archive of a removal that has begun to delete. If waiting
// cannot mend it, what is left of the worktree may be the last copy, and goes back as it is.
func (e *Engine) salvage(entry journalEntry, cause error) error {
	if !isBeyondMending(cause, string(entry.Archive)) {
		return cause
	}
	const message = "the removal of %s was cut short, and only what it had not yet deleted is back: %w"
	e.warn(fault.Failed("salvaged", message, entry.Path, cause).
		Next("check what is there; `git restore` brings back tracked files"))
	if err := entry.showAdmin(); err != nil {
		return err
	}
	return e.putBack(e.advance(entry, returning))
}

// isBeyondMending reports whether waiting would not help with a failure to use the archive in dir.
func isBeyondMending(cause error, dir string) bool {
	// If the whole folder of archives is missing, it may be on a disk that is not mounted.
	deleted := errors.Is(cause, fs.ErrNotExist) && !fileio.Exists(dir) && fileio.Exists(filepath.Dir(dir))
	return deleted || fault.Is(cause, archive.Damaged) || errors.Is(cause, git.ErrNoRepository)
}

// refill undoes a removal that has begun to delete. The archive stays.
func (e *Engine) refill(ctx context.Context, entry journalEntry) error {
	if err := entry.showAdmin(); err != nil {
		return err
	}
	if err := folder.Discard(ctx, entry.refillDir()); err != nil {
		return err
	}
	a, repo, err := entry.openArchive(ctx)
	if err != nil {
		return e.salvage(entry, err)
	}
	if !a.FolderMissing {
		fillErr := entry.fillFromArchive(ctx, a, repo.Repo)
		discardErr := folder.Discard(ctx, entry.refillDir())
		if err := errors.Join(fillErr, discardErr); err != nil {
			return err
		}
	}
	const detail = "something was written during the removal; build output may need rebuilding"
	e.logArchive(ctx, state.Undone, a, detail, Space{})
	return e.putBack(e.advance(entry, returning))
}

// refillDir is where files are made before they are moved in whole. One that a crash had cut short would pass for an
// edit.
func (j journalEntry) refillDir() string {
	return filepath.Join(filepath.Dir(string(j.Path)), j.tempName()+"-refill")
}

func (j journalEntry) fillFromArchive(ctx context.Context, a *archive.Archive, repo *git.Repo) error {
	if err := os.Mkdir(j.refillDir(), 0o700); err != nil {
		return err
	}
	if err := a.Refill(ctx, repo, j.refillDir()); err != nil {
		return err
	}
	return fillIn(j.refillDir(), j.stagingDir())
}

// fillIn moves in only files that are on disk.
func fillIn(from, to string) error {
	if err := fileio.Barrier(from); err != nil {
		return err
	}
	return folder.FillIn(from, to)
}
