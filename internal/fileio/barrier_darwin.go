package fileio

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// From sys/fsctl.h, which x/sys does not cover.
const (
	syncVolume     = 0x80044101 // FSIOC_SYNC_VOLUME
	syncDriveCache = 1          // FSCTL_SYNC_FULLSYNC
	syncAndWait    = 2          // FSCTL_SYNC_WAIT
)

// syncFileSystem does what fsync_volume_np does, which needs cgo.
func syncFileSystem(dir *os.File) error {
	flags := uint32(syncDriveCache | syncAndWait)
	//nolint:staticcheck // x/sys has no wrapper for this call
	_, _, errno := unix.Syscall6(unix.SYS_FFSCTL, dir.Fd(), syncVolume, uintptr(unsafe.Pointer(&flags)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
