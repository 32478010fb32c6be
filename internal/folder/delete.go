package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
)

// ErrLeftOver is wrapped by the error of a Delete that met entries which it was not given.
var ErrLeftOver = errors.New("it holds something new or changed")

// Delete deletes the tree at path exactly as a walk saw it. An entry that is new, changed or
// mounted since then stays, and so do the folders above it. There is no harder delete.
func Delete(path string, seen *Node) error {
	busy.Add(1)
	defer busy.Add(-1)
	return deleteEntry(unix.AT_FDCWD, path, path, seen)
}

// Discard deletes a tree that is our own, such as a temporary folder, if it is there.
func Discard(ctx context.Context, path string) error {
	seen, err := Walk(context.WithoutCancel(ctx), path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil
	}
	if denied, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrPermission) && unlock(denied.Path, path) {
		return Discard(ctx, path)
	}
	if err != nil {
		return err
	}
	return Delete(path, seen)
}

// unlock gives the owner access to the folder that made path unreadable, and reports whether that changed anything.
func unlock(path, root string) bool {
	for _, dir := range []string{path, filepath.Dir(path)} {
		if info, err := os.Lstat(dir); err == nil && len(dir) >= len(root) && info.IsDir() && info.Mode().Perm()&0o700 != 0o700 {
			return os.Chmod(dir, 0o700) == nil
		}
	}
	return false
}

func deleteEntry(parent int, name, path string, seen *Node) error {
	var now Node
	switch _, err := stat(parent, name, &now); {
	case errors.Is(err, unix.ENOENT):
		return nil
	case err != nil:
		return pathError("stat", path, err)
	case seen.Mount || !seen.Same(&now):
		return fmt.Errorf("%s: %w", path, ErrLeftOver)
	case seen.IsDir():
		return deleteDir(parent, name, path, seen)
	}
	failpoint.Reached("unlink")
	return pathError("delete", path, unix.Unlinkat(parent, name, 0))
}

func deleteDir(parent int, name, path string, seen *Node) error {
	fd, err := openDir(parent, name)
	if err != nil {
		return pathError("open", path, err)
	}
	defer unix.Close(fd)
	if seen.Mode&0o700 != 0o700 && unix.Fchmod(fd, uint32(seen.Mode)&0o7777|0o700) == nil {
		defer func() { _ = unix.Fchmod(fd, uint32(seen.Mode)&0o7777) }() // matters only if the folder stays
	}
	c := crew{more: 30}
	for i := range seen.Children {
		if child := &seen.Children[i]; child.IsDir() {
			c.do(func() error { return deleteEntry(fd, child.Name, path+"/"+child.Name, child) })
		}
	}
	failure := c.done()
	// Files go after folders, so that a marker such as CACHEDIR.TAG outlives most of what it vouches for.
	for i := range seen.Children {
		if child := &seen.Children[i]; !child.IsDir() {
			failure = cmp.Or(failure, deleteEntry(fd, child.Name, path+"/"+child.Name, child))
		}
	}
	if failure != nil {
		return failure
	}
	failpoint.Reached("rmdir")
	err = unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
	if errors.Is(err, unix.ENOTEMPTY) || errors.Is(err, unix.EEXIST) {
		return fmt.Errorf("%s: %w", path, ErrLeftOver)
	}
	return pathError("delete", path, err)
}
