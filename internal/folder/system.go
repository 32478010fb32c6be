package folder

import (
	"errors"
	"io/fs"
	"math/bits"

	"golang.org/x/sys/unix"
)

func openDir(parent int, name string) (fd int, err error) {
	for {
		fd, err = unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// fstatat is the stat that every system has.
func fstatat(parent int, name string, n *Node) (*unix.Stat_t, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(parent, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return nil, err
	}
	*n = Node{
		Size:     st.Size,
		Disk:     st.Blocks * 512,
		Inode:    inodeID(uint64(st.Dev), st.Ino),
		Changed:  st.Ctim.Nano(),
		Modified: st.Mtim,
		Links:    uint32(st.Nlink),
		UID:      st.Uid,
		GID:      st.Gid,
		Mode:     uint16(st.Mode),
	}
	return &st, nil
}

// inodeID tells files apart across devices too, since each subvolume numbers its inodes from the start.
// Both numbers are small, so reversing one keeps them out of each other's way.
func inodeID(device, inode uint64) uint64 { return inode ^ bits.Reverse64(device) }
