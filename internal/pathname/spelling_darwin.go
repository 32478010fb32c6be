package pathname

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// spellingOnDisk gives a path that exists, and holds no symlink, the letter case and Unicode form of its folders.
// One that cannot be opened stays as it was typed.
func spellingOnDisk(path string) string {
	fd, err := unix.Open(path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return path
	}
	defer unix.Close(fd)

	// The buffer's address travels as a number, so it must not move meanwhile.
	buffer := new([unix.PathMax]byte)
	var pinner runtime.Pinner
	pinner.Pin(buffer)
	defer pinner.Unpin()
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_GETPATH, int(uintptr(unsafe.Pointer(buffer)))); err != nil {
		return path
	}
	// A file with several hard links may answer with any of its names.
	if spelt := unix.ByteSliceToString(buffer[:]); SameName(spelt, path) {
		return spelt
	}
	return path
}
