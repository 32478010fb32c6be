package folder

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

type identity struct {
	uid    uint32
	groups []int
}

var whoami = sync.OnceValue(func() identity {
	groups, _ := os.Getgroups()
	return identity{uid: uint32(os.Geteuid()), groups: append(groups, os.Getegid())}
})

// may reports whether the mode gives us all the wanted bits, out of 7.
func (n *Node) may(wanted uint16) bool {
	switch me := whoami(); {
	case me.uid == 0:
		return true
	case me.uid == n.UID:
		wanted <<= 6
	case slices.Contains(me.groups, int(n.GID)):
		wanted <<= 3
	}
	return n.Mode&wanted == wanted
}

func (n *Node) ours() bool { return whoami().uid == 0 || whoami().uid == n.UID }

// Readable reports whether an archive can take the entry. It cannot take a device.
func (n *Node) Readable() bool {
	return n.Type() != unix.S_IFBLK && n.Type() != unix.S_IFCHR && (!n.IsFile() || n.may(4))
}

// CanDelete reports whether Delete can take child out of the folder n.
func (n *Node) CanDelete(child *Node) bool {
	sticky := n.Mode&unix.S_ISVTX != 0
	return !n.Pinned && !child.Pinned && (n.ours() || (n.may(3) && (!sticky || child.ours())))
}

// CanMove reports whether the entry at path can be renamed and deleted, with its parent left as it is.
func CanMove(path string, n *Node) bool {
	var parent Node
	_, err := stat(unix.AT_FDCWD, filepath.Dir(path), &parent)
	return err == nil && parent.CanDelete(n) && unix.Access(filepath.Dir(path), unix.W_OK|unix.X_OK) == nil
}
