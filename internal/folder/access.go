package folder

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

type credentials struct {
	uid    uint32
	groups []int
}

var currentUser = sync.OnceValue(func() credentials {
	groups, _ := os.Getgroups()
	return credentials{uid: uint32(os.Geteuid()), groups: append(groups, os.Getegid())}
})

// permits reports whether the mode gives us all the wanted access, out of unix.R_OK, W_OK and X_OK.
func (n *Node) permits(wanted uint16) bool {
	me := currentUser()
	switch {
	case me.uid == 0:
		return true
	case me.uid == n.UID:
		wanted <<= 6
	case slices.Contains(me.groups, int(n.GID)):
		wanted <<= 3
	}
	return n.Mode&wanted == wanted
}

// ownedByUs is true of everything for root.
func (n *Node) ownedByUs() bool { return currentUser().uid == 0 || currentUser().uid == n.UID }

// Readable reports whether an archive can take the entry. It cannot take a device.
func (n *Node) Readable() bool {
	return n.Type() != unix.S_IFBLK && n.Type() != unix.S_IFCHR && (!n.IsFile() || n.permits(unix.R_OK))
}

// CanDelete reports whether Delete can take child out of the folder n.
func (n *Node) CanDelete(child *Node) bool {
	if n.Pinned || child.Pinned {
		return false
	}
	if n.ownedByUs() { // Delete can change its mode
		return true
	}
	sticky := n.Mode&unix.S_ISVTX != 0
	return n.permits(unix.W_OK|unix.X_OK) && (!sticky || child.ownedByUs())
}

// CanMove reports whether the entry at path can be renamed and deleted, with its parent left as it is.
func CanMove(path string, n *Node) bool {
	var parent Node
	_, err := stat(unix.AT_FDCWD, filepath.Dir(path), &parent)
	return err == nil && parent.CanDelete(n) && unix.Access(filepath.Dir(path), unix.W_OK|unix.X_OK) == nil
}
