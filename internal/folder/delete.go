package folder

import (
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
func Delete(path string, seen *Node) error { return deleteTree(path, seen, nil) }

func deleteTree(path string, seen *Node, m *meter) error {
	activeWorkers.Add(1)
	defer activeWorkers.Add(-1)
	return deleteEntry(unix.AT_FDCWD, path, path, seen, m)
}

// Discard deletes a tree that is our own, such as a temporary folder, if it is there.
func Discard(ctx context.Context, path string) error {
	seen, err := Walk(context.WithoutCancel(ctx), path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil
	}
	if denied, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrPermission) {
		changed := makeReadable(denied.Path, path)
		if changed {
			return Discard(ctx, path)
		}
	}
	if err != nil {
		return err
	}
	return Delete(path, seen)
}

// makeReadable gives the owner access to the folder under root that made path unreadable,
// and reports whether that changed anything.
func makeReadable(path, root string) bool {
	for _, dir := range []string{path, filepath.Dir(path)} {
		if len(dir) < len(root) {
			continue
		}
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && info.Mode().Perm()&0o700 != 0o700 {
			return os.Chmod(dir, 0o700) == nil
		}
	}
	return false
}

func deleteEntry(parent int, name, path string, seen *Node, m *meter) error {
	if seen.Links > 1 && !seen.IsDir() {
		turn := &linkTurns[seen.Inode%uint64(len(linkTurns))]
		turn.Lock()
		defer turn.Unlock()
	}
	var now Node
	_, err := stat(parent, name, &now)
	switch {
	case errors.Is(err, unix.ENOENT):
		return nil
	case err != nil:
		return pathError("stat", path, err)
	case seen.Mount || !seen.Same(&now):
		return fmt.Errorf("%s: %w", path, ErrLeftOver)
	case seen.IsDir():
		err = deleteDir(parent, name, path, seen, m)
	default:
		failpoint.Reached("unlink")
		err = pathError("delete", path, unix.Unlinkat(parent, name, 0))
	}
	if err == nil {
		m.count(&now)
	}
	return err
}

func deleteDir(parent int, name, path string, seen *Node, m *meter) error {
	fd, err := openDir(parent, name)
	if err != nil {
		return pathError("open", path, err)
	}
	defer unix.Close(fd)
	if seen.Mode&0o700 != 0o700 {
		mode := uint32(seen.Mode) & 0o7777
		if err := unix.Fchmod(fd, mode|0o700); err == nil {
			defer func() { _ = unix.Fchmod(fd, mode) }() // matters only if the folder stays
		}
	}
	group := workGroup{extraWorkers: 30}
	for i := range seen.Children {
		if child := &seen.Children[i]; child.IsDir() {
			group.run(func() error { return deleteEntry(fd, child.Name, path+"/"+child.Name, child, m) })
		}
	}
	failure := group.wait()
	// Files go after folders, so that a marker such as CACHEDIR.TAG outlives most of what it vouches for.
	for i := range seen.Children {
		if child := &seen.Children[i]; !child.IsDir() {
			// One file that must stay does not save the others.
			err := deleteEntry(fd, child.Name, path+"/"+child.Name, child, m)
			if failure == nil {
				failure = err
			}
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
