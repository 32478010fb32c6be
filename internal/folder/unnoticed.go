package folder

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// OpenUnnoticed opens a file for reading. If it is ours, and the system can, its atime stays as it is.
// A FIFO put in its place does not make it wait.
func OpenUnnoticed(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|keepAccessTime, 0)
	if errors.Is(err, fs.ErrPermission) {
		return os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	}
	return f, err
}

// openDirUnnoticed is the same for a folder that is to be listed.
func openDirUnnoticed(parent int, name string) (int, error) {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC|keepAccessTime, 0)
	if err != nil {
		return openDir(parent, name)
	}
	return fd, nil
}
