package folder

import (
	"os"

	"golang.org/x/sys/unix"
)

// cloneEntry reports whether it made a clone of a file, or of a folder with all beneath it.
// That is ten times as fast as cloning each file of the folder.
func cloneEntry(from, to entryAt) bool {
	return unix.Clonefileat(from.parent, from.name, to.parent, to.name, unix.CLONE_NOFOLLOW|unix.CLONE_NOOWNERCOPY) == nil
}

// cloneContent is false, since macOS clones only to a name that is free.
func cloneContent(_, _ *os.File) bool { return false }
