// Package folder holds the one walk of a tree, and the one function that deletes a tree.
// Everything works relative to open folders and follows no symlink.
package folder

import (
	"strings"
	"time"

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
	Pinned   bool   // immutable, append-only, or only in the cloud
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
		mid := (low + high) / 2
		if n.Children[mid].Name < name {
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
		child := &n.Children[i]
		path := Join(rel, child.Name)
		if keep(path, child) {
			copied.Children = append(copied.Children, *child.Filter(path, keep))
		}
	}
	return &copied
}

// Parent is path.Dir for a relative path, in which "" is the root.
func Parent(rel string) string {
	slash := strings.LastIndexByte(rel, '/')
	if slash < 0 {
		return ""
	}
	return rel[:slash]
}

// Join extends a relative path, in which "" is the root.
func Join(rel, name string) string {
	if rel == "" {
		return name
	}
	return rel + "/" + name
}
