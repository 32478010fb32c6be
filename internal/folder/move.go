package folder

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
)

// Rename moves an entry, and never replaces one.
func Rename(from, to string) error {
	failpoint.Reached("rename")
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

// renameReadOnly is Rename for an entry that may be a read-only folder, which cannot change parents as it is.
func renameReadOnly(from, to string) error {
	err := Rename(from, to)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	info, statErr := os.Lstat(from)
	if statErr != nil || !info.IsDir() || os.Chmod(from, info.Mode()|0o200) != nil {
		return err
	}
	if err = Rename(from, to); err != nil {
		to = from
	}
	return errors.Join(err, os.Chmod(to, info.Mode()))
}

// Merge moves the tree at from to the path to, even if someone has made a folder there.
// Where both have a file of one name, ours arrives with the suffix added.
func Merge(from, to, suffix string) error {
	err := renameReadOnly(from, to)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	ours, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if theirs, err := os.Lstat(to); err != nil || !theirs.IsDir() || !ours.IsDir() {
		return renameReadOnly(from, to+suffix)
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	// A .git file goes first: after a crash, it shows that the move had begun.
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }); i > 0 {
		entries[0], entries[i] = entries[i], entries[0]
	}
	for _, dir := range []string{from, to} {
		if info, err := os.Lstat(dir); err == nil && unix.Access(dir, unix.W_OK) != nil {
			_ = os.Chmod(dir, info.Mode()|0o700) // if it fails, so do the renames
		}
	}
	for _, entry := range entries {
		if err := Merge(from+"/"+entry.Name(), to+"/"+entry.Name(), suffix); err != nil {
			return err
		}
	}
	// The folder that was there may be someone else's, and then keeps its own mode and time.
	_, _ = os.Chmod(to, ours.Mode()), os.Chtimes(to, ours.ModTime(), ours.ModTime())
	return os.Remove(from)
}
