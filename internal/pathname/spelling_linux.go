package pathname

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// spellingOnDisk gives a path that exists, and holds no symlink, the letter case and Unicode form of its folders.
func spellingOnDisk(path string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = spellingOnDisk(parent)
	return filepath.Join(parent, nameOnDisk(parent, filepath.Base(path)))
}

func nameOnDisk(dir, name string) string {
	if !acceptsOtherSpelling(dir, name) {
		return name
	}
	entries, _ := os.ReadDir(dir) // in a folder that cannot be listed, the name stays as it was typed
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == name }) {
		return name
	}
	for _, entry := range entries {
		if SameName(entry.Name(), name) {
			return entry.Name()
		}
	}
	return name
}

// acceptsOtherSpelling saves listing every folder of every path on the usual disk, where it is false.
func acceptsOtherSpelling(dir, name string) bool {
	otherCase := strings.ToUpper(name)
	if otherCase == name {
		otherCase = strings.ToLower(name)
	}
	for _, other := range []string{otherCase, norm.NFC.String(name), norm.NFD.String(name)} {
		if other == name {
			continue
		}
		if _, err := os.Lstat(filepath.Join(dir, other)); err == nil {
			return true
		}
	}
	return false
}
