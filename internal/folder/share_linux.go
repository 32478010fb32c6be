package folder

import (
	"encoding/binary"
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// keepAccessTime is the flag with which reading leaves a file's atime as it is.
const keepAccessTime = unix.O_NOATIME

// CanShare reports whether the file system of the folder dir can compare two files and share their blocks in one step.
func CanShare(dir string) bool {
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return false
	}
	if fs.Type == unix.XFS_SUPER_MAGIC {
		return hasReflink(dir)
	}
	return fs.Type == unix.BTRFS_SUPER_MAGIC
}

// hasReflink asks an XFS file system whether it was made with that feature.
func hasReflink(dir string) bool {
	// From xfs_fs.h, which x/sys does not cover.
	const (
		geometryRequest = 0x80705864 // XFS_IOC_FSGEOMETRY_V1
		geometrySize    = 112
		flagsOffset     = 92
		reflinkFlag     = 1 << 20
	)
	fd, err := openDir(unix.AT_FDCWD, dir)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	var geometry [geometrySize]byte
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), geometryRequest, uintptr(unsafe.Pointer(&geometry)))
	return errno == 0 && binary.NativeEndian.Uint32(geometry[flagsOffset:])&reflinkFlag != 0
}

var errDiffers = errors.New("the files differ")

// shareRange has the kernel lock both files, compare a range, and only if it is the same, let target use the
// blocks of source.
func shareRange(source, target *os.File, offset, length int64) error {
	request := unix.FileDedupeRange{
		Src_offset: uint64(offset),
		Src_length: uint64(length),
		Info:       []unix.FileDedupeRangeInfo{{Dest_fd: int64(target.Fd()), Dest_offset: uint64(offset)}},
	}
	if err := unix.IoctlFileDedupeRange(int(source.Fd()), &request); err != nil {
		return err
	}
	switch status := request.Info[0].Status; {
	case status < 0:
		return unix.Errno(-status)
	case status == unix.FILE_DEDUPE_RANGE_DIFFERS:
		return errDiffers
	}
	return nil
}
