package folder

import (
	"math"
	"os"
	"unsafe"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"worktree-care/internal/pathname"
)

// FileSystemOf tells the kind of file system that holds path.
func FileSystemOf(path string) FileSystem {
	var fs unix.Statfs_t
	if err := unix.Statfs(path, &fs); err != nil {
		return FileSystem{}
	}
	switch fs.Type {
	case unix.XFS_SUPER_MAGIC:
		return FileSystem{Clones: true, inodeCost: 512, freesLater: true}
	case unix.BTRFS_SUPER_MAGIC:
		// As measured with the defaults of mkfs.btrfs, which keeps two copies of all metadata.
		return FileSystem{Clones: true, HidesSnapshots: true, inodeCost: 850, nameCost: 300, inlineLimit: 2048, inlineCost: 2}
	case unix.BCACHEFS_SUPER_MAGIC:
		return FileSystem{Clones: true, HidesSnapshots: true}
	}
	return FileSystem{}
}

// TypeOf names the kind of file system that holds path.
func TypeOf(path string) string {
	table, _ := procfs.GetMounts() // without it, the kind is unknown
	kind := unknownType
	deepest := 0
	for _, mount := range table {
		point := pathname.FromMountTable(mount.MountPoint)
		if pathname.Within(path, point) && len(point) >= deepest {
			kind = mount.FSType
			deepest = len(point)
		}
	}
	return kind
}

// From linux/fiemap.h, which x/sys does not cover.
const (
	fiemapRequest    = 0xC020660B
	fiemapLastFlag   = 0x1
	fiemapSharedFlag = 0x2000
)

type fiemap struct {
	start, length      uint64
	_, mapped, room, _ uint32
	extents            [32]fiemapExtent
}

type fiemapExtent struct {
	logical, physical, length uint64
	_                         [2]uint64
	flags                     uint32
	_                         [3]uint32
}

func sharedExtents(f *os.File) ([]Extent, error) {
	all, err := extentsOf(f)
	var shared []Extent
	for _, extent := range all {
		if extent.isShared {
			shared = append(shared, extent.Extent)
		}
	}
	return shared, err
}

func extentsOf(f *os.File) ([]placedExtent, error) {
	var all []placedExtent
	var start uint64
	for {
		answer := fiemap{start: start, length: math.MaxInt64 - start}
		answer.room = uint32(len(answer.extents))
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, f.Fd(), fiemapRequest, uintptr(unsafe.Pointer(&answer)))
		if errno != 0 {
			return nil, errno
		}
		if answer.mapped == 0 {
			return all, nil
		}
		for _, extent := range answer.extents[:answer.mapped] {
			all = append(all, placedExtent{
				Extent:   Extent{Place: extent.physical, Bytes: int64(extent.length)},
				offset:   extent.logical,
				isShared: extent.flags&fiemapSharedFlag != 0,
			})
			if extent.flags&fiemapLastFlag != 0 {
				return all, nil
			}
			start = extent.logical + extent.length
		}
	}
}
