package fileio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
)

// Barrier makes all that has been written so far durable, whoever wrote it, on the file system of each path.
// A path need not be there any more. One that is "" is passed over.
func Barrier(paths ...string) error {
	failpoint.Reached("barrier")
	synced := map[uint64]bool{}
	for _, path := range paths {
		if path == "" {
			continue
		}
		if err := syncOnce(path, synced); err != nil {
			return fmt.Errorf("sync the disk of %s: %w", path, err)
		}
	}
	return nil
}

// syncOnce takes the devices that need no further sync, and adds that of path.
func syncOnce(path string, synced map[uint64]bool) error {
	dir, err := openNearestFolder(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	var info unix.Stat_t
	if err := unix.Fstat(int(dir.Fd()), &info); err != nil {
		return err
	}
	device := uint64(info.Dev)
	if synced[device] {
		return nil
	}
	synced[device] = true
	return syncFileSystem(dir)
}

// openNearestFolder opens path or, if that is no folder that we can read, the first one above it that is.
func openNearestFolder(path string) (*os.File, error) {
	for {
		dir, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
		goesOn := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENOTDIR)
		if !goesOn || path == filepath.Dir(path) {
			return dir, err
		}
		path = filepath.Dir(path)
	}
}
