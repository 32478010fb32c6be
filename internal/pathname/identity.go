package pathname

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// FoldName gives one spelling to the names that are one on a disk that ignores letter case and Unicode form.
func FoldName(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// SameName reports whether two names are one on such a disk.
func SameName(a, b string) bool { return FoldName(a) == FoldName(b) }

// Same reports whether two clean, absolute paths lead to one entry, as they can through a bind
// mount or in another letter case. Two that lead nowhere are the same if they would be made in one place.
func Same(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		// Some FUSE file systems give each spelling an inode number of its own.
		return os.SameFile(infoA, infoB) || (SameName(a, b) && spellingOnDisk(a) == spellingOnDisk(b))
	}
	if errA == nil || errB == nil {
		return false
	}
	if !filepath.IsAbs(a) || !filepath.IsAbs(b) || !SameName(filepath.Base(a), filepath.Base(b)) {
		return false
	}
	return Same(filepath.Dir(a), filepath.Dir(b))
}

// Reaches is Within by identity. It asks the disk only about a part of path that has dir's own name, so
// it can be put to every open file of a machine without waiting for an unrelated network mount.
func Reaches(path, dir string) bool {
	if Within(path, dir) {
		return true
	}
	name := filepath.Base(dir)
	for part := path; part != filepath.Dir(part); part = filepath.Dir(part) {
		if SameName(filepath.Base(part), name) && Same(part, dir) {
			return true
		}
	}
	return false
}
