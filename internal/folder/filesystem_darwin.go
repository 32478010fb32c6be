package folder

import (
	"encoding/binary"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// FileSystemOf tells the kind of file system that holds path.
func FileSystemOf(path string) FileSystem {
	return FileSystem{Clones: TypeOf(path) == "apfs"}
}

// TypeOf names the kind of file system that holds path.
func TypeOf(path string) string {
	var fs unix.Statfs_t
	if err := unix.Statfs(path, &fs); err != nil {
		return unknownType
	}
	return unix.ByteSliceToString(fs.Fstypename[:])
}

// From sys/attr.h, which x/sys does not cover.
const (
	attrPrivateSize = 0x008 // ATTR_CMNEXT_PRIVATESIZE
	attrCloneID     = 0x100 // ATTR_CMNEXT_CLONEID
	attrFlags       = 0x200 // ATTR_CMNEXT_EXT_FLAGS
	sharesAllBlocks = 0x40  // EF_SHARES_ALL_BLOCKS, which a clone sets and a snapshot does not
)

// sharedExtents gives all that the file does not hold alone as one extent, since APFS tells no more.
func sharedExtents(f *os.File) ([]Extent, error) {
	var info unix.Stat_t
	if err := unix.Fstat(int(f.Fd()), &info); err != nil {
		return nil, err
	}
	wanted := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Forkattr: attrPrivateSize | attrCloneID | attrFlags}
	var answer [4 + 8 + 8 + 8]byte // its length, then the three attributes
	//nolint:staticcheck // x/sys has no wrapper for this call
	_, _, errno := unix.Syscall6(unix.SYS_FGETATTRLIST, f.Fd(), uintptr(unsafe.Pointer(&wanted)),
		uintptr(unsafe.Pointer(&answer)), uintptr(len(answer)), unix.FSOPT_ATTR_CMN_EXTENDED, 0)
	if errno != 0 {
		return nil, errno
	}
	if int(binary.NativeEndian.Uint32(answer[:])) != len(answer) {
		return nil, unix.ENOTSUP
	}
	shared := info.Blocks*512 - int64(binary.NativeEndian.Uint64(answer[4:]))
	if shared <= 0 {
		return nil, nil
	}
	isClone := binary.NativeEndian.Uint64(answer[20:])&sharesAllBlocks != 0
	return []Extent{{Place: binary.NativeEndian.Uint64(answer[12:]), Bytes: shared, InSnapshot: !isClone}}, nil
}
