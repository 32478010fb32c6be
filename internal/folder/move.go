package folder

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/step"
)

// Rename moves an entry, and never replaces one.
func Rename(from, to string) error {
	step.Reached("rename")
	err := renameNoReplace(from, to)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.ENOTSUP) {
		// This file system cannot refuse by itself.
		if _, err = os.Lstat(to); err == nil {
			err = unix.EEXIST
		} else {
			err = unix.Rename(from, to)
		}
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

// Merge moves the tree at from to the path to, even if someone has made a folder there.
// Where both have a file of one name, ours arrives with the suffix added.
func Merge(from, to, suffix string) error {
	err := Rename(from, to)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	ours, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if theirs, err := os.Lstat(to); err != nil || !theirs.IsDir() || !ours.IsDir() {
		return Rename(from, to+suffix)
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	// A .git file goes first: after a crash, it shows that the move had begun.
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }); i > 0 {
		entries[0], entries[i] = entries[i], entries[0]
	}
	_ = os.Chmod(from, 0o700) // if it is needed and fails, so do the renames
	for _, entry := range entries {
		if err := Merge(from+"/"+entry.Name(), to+"/"+entry.Name(), suffix); err != nil {
			return err
		}
	}
	// The folder that was there may be someone else's, and then keeps its own mode and time.
	_, _ = os.Chmod(to, ours.Mode()), os.Chtimes(to, ours.ModTime(), ours.ModTime())
	return os.Remove(from)
}
