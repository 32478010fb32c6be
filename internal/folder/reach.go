package folder

import "worktree-care/internal/fileio"

// MountOf returns where the disk that holds path is mounted, or "" if that cannot be told.
func MountOf(path string) string {
	disk, _ := DiskOf(path)
	return disk.Mount
}

// IsAway reports whether path is out of reach: it is not there, and nothing is mounted where MountOf once found
// its disk. What is missing from a disk that is still mounted is gone.
func IsAway(path, mount string) bool {
	return mount != "" && !fileio.Exists(path) && MountOf(mount) != mount
}
