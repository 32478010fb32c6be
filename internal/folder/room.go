package folder

import (
	"fmt"

	"golang.org/x/sys/unix"

	"worktree-care/internal/text"
)

// Size is what some entries take of a disk.
type Size struct {
	Bytes   int64
	Entries int64 // 0 if they were not counted
}

// SizeOf measures a tree.
func SizeOf(root *Node) Size {
	var tally Tally
	var entries int64
	root.Each(func(n *Node) {
		tally.Add(n)
		entries++
	})
	return Size{Bytes: tally.Bytes, Entries: entries}
}

// Room is what is left of each disk, by its mount point, while things are planned for it.
type Room map[string]Disk

// Take sets room aside on the disk of path, or returns a NoRoomError. A disk that cannot be measured takes anything.
func (r Room) Take(path string, size Size) error {
	disk, err := DiskOf(path)
	if err != nil {
		return nil
	}
	if left, known := r[disk.Mount]; known {
		disk = left
	}
	if !disk.Fits(size) {
		return NoRoomError{Disk: disk, Needed: size}
	}
	disk.Free -= size.Bytes
	if disk.FreeInodes > 0 {
		disk.FreeInodes -= size.Entries
	}
	r[disk.Mount] = disk
	return nil
}

// NoRoomError is for something that was not written, since it would fill its disk.
type NoRoomError struct {
	Disk   Disk
	Needed Size
}

func (e NoRoomError) Error() string {
	if !e.Disk.Fits(Size{Entries: e.Needed.Entries}) && e.Disk.Free > e.Needed.Bytes+spareBytes {
		const message = "it needs room for %d files, and %s can spare %d"
		return fmt.Sprintf(message, e.Needed.Entries, e.Disk.Mount, max(e.Disk.FreeInodes-spareInodes, 0))
	}
	const message = "it needs %s, and %s can spare %s"
	return fmt.Sprintf(message, text.Size(e.Needed.Bytes), e.Disk.Mount, text.Size(max(e.Disk.Free-spareBytes, 0)))
}

func (NoRoomError) Unwrap() error { return unix.ENOSPC }
