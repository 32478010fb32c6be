package folder

import (
	"os"

	"golang.org/x/sys/unix"
)

// cloneEntry is false, since Linux clones only into a file that is open.
func cloneEntry(_, _ entryAt) bool { return false }

// cloneContent reports whether the empty file target now has the blocks of source.
func cloneContent(source, target *os.File) bool {
	return unix.IoctlFileClone(int(target.Fd()), int(source.Fd())) == nil
}
