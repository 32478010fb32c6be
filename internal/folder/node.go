// Package folder holds the one walk of a tree, and the one function that deletes a tree.
// Everything works relative to open folders and follows no symlink.
package folder

import (
	"cmp"
	"encoding/binary"
	"strings"
	"time"

	"worktree-care/internal/fileio"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/unix"
)

// Node is an entry as a walk saw it.
type Node struct {
	Name     string
	Children []Node // by name
	Size     int64
	Disk     int64  // bytes allocated
	Inode    uint64 // with its device; see inodeID
	Changed  int64  // ctime, in nanoseconds
	Modified unix.Timespec
	Links    uint32
	UID, GID uint32
	Mode     uint16 // type and permissions, as in st_mode
	Mount    bool   // something is mounted here; the walk did not go in
	Pinned   bool   // immutable or append-only
}

// Type returns one of the unix.S_IF* values.
func (n *Node) Type() uint32 { return uint32(n.Mode) & unix.S_IFMT }

// IsDir reports whether the entry is a folder.
func (n *Node) IsDir() bool { return n.Type() == unix.S_IFDIR }

// IsFile reports whether the entry is a regular file.
func (n *Node) IsFile() bool { return n.Type() == unix.S_IFREG }

// IsSymlink reports whether the entry is a symbolic link.
func (n *Node) IsSymlink() bool { return n.Type() == unix.S_IFLNK }

// ModTime is the entry's mtime.
func (n *Node) ModTime() time.Time { return time.Unix(n.Modified.Unix()) }

// Child returns the entry of that name, or nil. A nil Node has no children.
func (n *Node) Child(name string) *Node {
	if n == nil {
		return nil
	}
	low, high := 0, len(n.Children)
	for low < high { // slices.BinarySearchFunc would copy each Node that it looks at
		if mid := (low + high) / 2; n.Children[mid].Name < name {
			low = mid + 1
		} else {
			high = mid
		}
	}
	if low < len(n.Children) && n.Children[low].Name == name {
		return &n.Children[low]
	}
	return nil
}

// Find returns the entry at a relative path, or nil.
func (n *Node) Find(rel string) *Node {
	for name := range strings.SplitSeq(rel, "/") {
		n = n.Child(name)
	}
	return n
}

// Visit calls enter for n, whose path is rel, and then for the entries of each folder for which it returns true.
func (n *Node) Visit(rel string, enter func(rel string, n *Node) bool) {
	if enter(rel, n) {
		for i := range n.Children {
			n.Children[i].Visit(Join(rel, n.Children[i].Name), enter)
		}
	}
}

// Each calls see for n and everything beneath it.
func (n *Node) Each(see func(*Node)) {
	see(n)
	for i := range n.Children {
		n.Children[i].Each(see)
	}
}

// Filter returns a copy of n with only the entries that keep accepts.
func (n *Node) Filter(rel string, keep func(rel string, n *Node) bool) *Node {
	copied := *n
	copied.Children = nil
	for i := range n.Children {
		if child, path := &n.Children[i], Join(rel, n.Children[i].Name); keep(path, child) {
			copied.Children = append(copied.Children, *child.Filter(path, keep))
		}
	}
	return &copied
}

// Join extends a relative path, in which "" is the root.
func Join(rel, name string) string {
	if rel == "" {
		return name
	}
	return rel + "/" + name
}

// Same reports whether two sightings are of one entry, unchanged. For a folder, that says
// nothing of its content.
func (n *Node) Same(now *Node) bool {
	if n.Inode != now.Inode || n.Mode != now.Mode || now.Mount {
		return false
	}
	// Deleting one link of a file, anywhere on the disk, moves the ctime of the others.
	linked := n.Links > 1 || now.Links > 1
	return n.IsDir() || (n.Size == now.Size && n.Modified == now.Modified && (linked || n.Changed == now.Changed))
}

// Difference returns the path of an entry that is not the same in two walks, or "".
func (n *Node) Difference(now *Node) (found string) {
	for _, pair := range [][2]*Node{{n, now}, {now, n}} {
		pair[0].Visit("", func(rel string, entry *Node) bool {
			other := pair[1]
			if rel != "" {
				other = other.Find(rel)
			}
			if found == "" && (other == nil || !entry.Same(other)) {
				found = cmp.Or(rel, ".")
			}
			return found == ""
		})
	}
	return found
}

// Fingerprint sums up all that the walk saw, and returns the newest ctime with it.
func (n *Node) Fingerprint() (sum uint64, newest time.Time) {
	h := xxhash.New()
	var changed int64
	var buf []byte
	n.Each(func(e *Node) {
		buf = append(append(buf[:0], e.Name...), 0)
		for _, field := range [...]int64{
			e.Size, e.Disk, int64(e.Inode), e.Changed, int64(e.Modified.Sec), int64(e.Modified.Nsec),
			int64(e.Links)<<16 | int64(e.Mode), int64(len(e.Children)),
		} {
			buf = binary.LittleEndian.AppendUint64(buf, uint64(field))
		}
		_, _ = h.Write(buf)
		changed = max(changed, e.Changed)
	})
	return h.Sum64(), time.Unix(0, changed)
}

// WaitForClockTick waits until any further write must give a newer timestamp than the walk saw.
// Within one tick of the file system's clock, a write can leave no trace.
func (n *Node) WaitForClockTick() {
	_, newest := n.Fingerprint()
	settled := fileio.TickAfter(newest)
	time.Sleep(min(time.Until(settled), settled.Sub(newest)))
}

// Tally adds up bytes on disk, counting a file once however many of its links it is given.
type Tally struct {
	Bytes int64 // all that the entries take
	Freed int64 // what deleting them gives back: not a file with a link elsewhere
	links map[uint64]uint32
}

// Add counts one entry.
func (t *Tally) Add(n *Node) {
	if n.Links <= 1 || n.IsDir() {
		t.Bytes, t.Freed = t.Bytes+n.Disk, t.Freed+n.Disk
		return
	}
	if t.links == nil {
		t.links = map[uint64]uint32{}
	}
	switch t.links[n.Inode]++; t.links[n.Inode] {
	case 1:
		t.Bytes += n.Disk
	case n.Links:
		t.Freed += n.Disk
	}
}
