package reclaim

import (
	"cmp"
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

// putBack returns the folder to its place, and lifts our lock.
func (e *Engine) putBack(in intent) error {
	if !in.InPlace && fileio.Exists(in.aside()) {
		path, suffix := string(in.Path), olderSuffix()
		switch {
		case in.displaced():
			path += suffix
			e.Warn(fault.Failed("displaced", "another checkout is now at %s, so the worktree that was there is at %s", in.Path, path).
				Next("tell git of its new place: git -C %s worktree repair", text.ShellQuote(path)))
		case in.Phase != restoring && fileio.Exists(path):
			e.Warn(fault.Failed("merged", "something wrote to %s while it was being removed, and the worktree is back around that", path).
				Next("if a file was made anew, the name of the older one ends in %s", suffix))
		}
		if err := folder.Merge(in.aside(), path, suffix); err != nil {
			return err
		}
		if err := fileio.Sync(filepath.Dir(path)); err != nil {
			return err
		}
	}
	return in.unlockAdmin()
}

// olderSuffix is for a file whose name was taken while it was aside. It is new each time, since that can happen again.
func olderSuffix() string { return ".before-" + state.RandomHex(6) }

// displaced reports whether another checkout has taken the path of the folder that is aside.
// Merge moves a .git file first, so two of them are never both ours.
func (in intent) displaced() bool {
	return git.IsCheckout(in.aside()) && git.IsCheckout(string(in.Path))
}

// undoRemoval is for a removal that has deleted nothing.
func (e *Engine) undoRemoval(ctx context.Context, in intent) error {
	// With the folder aside, our lock is all that keeps git from pruning the admin folder, or reusing its name.
	if fileio.Exists(in.aside()) && (in.displaced() || !in.ownsAdmin()) {
		id := filepath.Base(string(in.Archive))
		e.Warn(fault.Failed("unlinked", "%s may have lost its link to git while its removal was interrupted; archive %s has it as it was", in.Path, id).
			Next("if git no longer works there: %s --to PATH", text.Command("restore", id)))
		return e.putBack(e.advance(in, returning))
	}
	if err := e.putBack(in); err != nil {
		return err
	}
	// If the worktree or its admin folder has vanished since, by another hand, a whole archive is worth keeping.
	if a, err := archive.Load(string(in.Archive)); err == nil {
		vanished := !fileio.Exists(string(in.Admin)) || (!a.FolderMissing && !fileio.Exists(string(in.Path)))
		if vanished && a.CheckFiles() == nil {
			return nil
		}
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

// wayBack opens the archive of a removal, and its repository.
func (in intent) wayBack(ctx context.Context) (*archive.Archive, *inventory.Repository, error) {
	a, err := archive.Load(string(in.Archive))
	if err == nil {
		err = a.CheckFiles()
	}
	if err != nil {
		return nil, nil, err
	}
	repo, err := inventory.Open(ctx, string(in.GitDir))
	return a, repo, err
}

// salvage handles a failure to use the archive of a removal that has begun to delete. If waiting
// cannot mend it, what is left of the worktree may be the last copy, and goes back as it is.
func (e *Engine) salvage(in intent, cause error) error {
	// A missing folder of archives may be on a disk that is not mounted.
	deleted := errors.Is(cause, fs.ErrNotExist) && !fileio.Exists(string(in.Archive)) && fileio.Exists(filepath.Dir(string(in.Archive)))
	if !deleted && !fault.Is(cause, archive.Damaged) && !errors.Is(cause, git.ErrNoRepository) {
		return cause
	}
	e.Warn(fault.Failed("salvaged", "the removal of %s was cut short, and only what it had not yet deleted is back: %w", in.Path, cause).
		Next("check what is there; `git restore` brings back tracked files"))
	if err := in.showAdmin(); err != nil {
		return err
	}
	return e.putBack(e.advance(in, returning))
}

// refill undoes a removal that has begun to delete. The archive stays.
func (e *Engine) refill(ctx context.Context, in intent) error {
	// Files are made beside the folder and moved in whole, or one that a crash cut short would pass for an edit.
	stage := in.aside() + "-refill"
	if err := errors.Join(in.showAdmin(), folder.Discard(ctx, stage)); err != nil {
		return err
	}
	a, repo, err := in.wayBack(ctx)
	if err != nil {
		return e.salvage(in, err)
	}
	if !a.FolderMissing {
		if err = os.Mkdir(stage, 0o700); err == nil {
			err = a.Refill(ctx, repo.Repo, stage)
		}
		if err == nil {
			err = fillIn(stage, in.aside())
		}
		if err = cmp.Or(err, folder.Discard(ctx, stage)); err != nil {
			return err
		}
	}
	e.logArchive(ctx, state.Undone, a, "something was written during the removal; build output may need rebuilding", 0)
	return e.putBack(e.advance(in, returning))
}

// fillIn moves each entry of the tree at from that the tree at to lacks.
func fillIn(from, to string) error {
	ours, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if ours.IsDir() {
		_ = os.Chmod(from, 0o700) // if it is needed and fails, so do the renames
	}
	switch err := folder.Rename(from, to); {
	case err != nil && !errors.Is(err, fs.ErrExist):
		return err
	case !ours.IsDir():
		return nil
	case err != nil:
		if theirs, err := os.Lstat(to); err != nil || !theirs.IsDir() {
			return err
		}
		_ = os.Chmod(to, 0o700)
		entries, err := os.ReadDir(from)
		for _, entry := range entries {
			err = cmp.Or(err, fillIn(from+"/"+entry.Name(), to+"/"+entry.Name()))
		}
		if err != nil {
			return err
		}
	}
	// A folder that was still there may be someone else's, and then keeps its own mode and time.
	_, _ = os.Chmod(to, ours.Mode()), os.Chtimes(to, ours.ModTime(), ours.ModTime())
	return nil
}
