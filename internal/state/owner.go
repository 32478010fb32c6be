package state

import (
	"os"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fault"
	"worktree-care/internal/text"
)

// RefuseRoot returns an error if we are root and the folder is another user's. Whatever root made
// there, its owner could not change, and their git would fail on it.
func RefuseRoot(dir string) error {
	var info unix.Stat_t
	if os.Geteuid() != 0 || unix.Stat(dir, &info) != nil || info.Uid == 0 {
		return nil
	}
	return fault.Refused("other-user", "%s is another user's, and root would leave files in it that they cannot change",
		text.Tilde(dir)).Next("run this as that user, without sudo")
}

// RefuseSudo is RefuseRoot for our own folders, when sudo has kept its caller's HOME.
func (d Dirs) RefuseSudo() error {
	if os.Getenv("SUDO_UID") == "" {
		return nil
	}
	return RefuseRoot(d.Home)
}
