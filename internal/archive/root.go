package archive

import (
	"os"
	"path/filepath"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
	"worktree-care/internal/store"
	"worktree-care/internal/text"
)

// A root is a folder of archives, with their store.

// OutOfReach is the code of the error for something that work has to wait for, such as a disk that is not mounted.
const OutOfReach = "out-of-reach"

// IsRootAway reports whether a root is on a disk that was mounted there, and is not now.
func IsRootAway(root, mount string) bool { return folder.IsAway(store.In(root).Dir, mount) }

// CheckRoot returns an error while the disk of a root is not mounted. Whatever was written there meanwhile would be
// hidden by the mount.
func CheckRoot(dirs state.Dirs, root string) error {
	mount := dirs.ArchiveDisks().MountOf(root)
	// A store may lie under the mount point too. But if our state was on that disk, both have moved to another.
	isAway := mount != "" && folder.MountOf(mount) != mount && !pathname.Within(dirs.State, mount)
	if mount == "" && dirs.ArchiveDirs().Has(root) {
		mount = guessMount(root)
		isAway = IsRootAway(root, mount)
	}
	if !isAway {
		return nil
	}
	forget := text.ShellJoin("rm", "-f", dirs.ArchiveDisks().File(root), dirs.ArchiveDirs().File(root))
	const message = "the archives in %s are out of reach, since nothing is mounted at %s"
	return fault.Failed(OutOfReach, message, text.Tilde(root), text.Tilde(mount)).
		Next("mount that disk; if it is gone for good, forget it: %s", forget)
}

// guessMount is for a root whose disk an earlier release did not note. An unmounted disk leaves an empty
// folder or none.
func guessMount(root string) string {
	parent := filepath.Dir(root)
	if entries, _ := os.ReadDir(parent); len(entries) > 0 {
		return ""
	}
	return parent
}

// PrepareRoot makes a root that is within reach, and notes its disk.
func PrepareRoot(dirs state.Dirs, root string) error {
	if err := CheckRoot(dirs, root); err != nil {
		return err
	}
	if err := fileio.MakeDir(root); err != nil {
		return err
	}
	if err := fileio.Writable(root); err != nil {
		return err
	}
	return NoteRoot(dirs, root)
}

// NoteRoot notes the disk of a root that is there and within reach.
func NoteRoot(dirs state.Dirs, root string) error {
	if !fileio.Exists(root) || CheckRoot(dirs, root) != nil {
		return nil
	}
	return dirs.ArchiveDisks().SetMount(root, folder.MountOf(root))
}
