package folder

import (
	"errors"
	"io/fs"
	"os"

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

// RenameReadOnly is Rename for an entry that may be a read-only folder, which cannot change parents as it is.
func RenameReadOnly(from, to string) error {
	err := Rename(from, to)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	info, statErr := os.Lstat(from)
	if statErr != nil || !info.IsDir() {
		return err
	}
	if chmodErr := os.Chmod(from, info.Mode()|0o200); chmodErr != nil {
		return err
	}
	if err := Rename(from, to); err != nil {
		chmodErr := os.Chmod(from, info.Mode())
		return errors.Join(err, chmodErr)
	}
	return os.Chmod(to, info.Mode())
}
