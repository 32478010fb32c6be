package selftest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"worktree-care/internal/pathname"
)

// attribute is the one extended attribute that the self-test sets. The system may add others at any time.
const attribute = "user.self-test"

// likeness describes each entry of a worktree, by its relative path. It is made without package folder,
// whose work it judges.
type likeness map[string]string

func likenessOf(dir string) (likeness, error) {
	entries := likeness{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		rel := strings.TrimPrefix(path, dir+"/")
		if err == nil && path != dir && rel != ".git" && info.Name() != ".DS_Store" {
			entries[rel], err = describe(path, info)
		}
		return err
	})
	return entries, err
}

func describe(path string, info fs.FileInfo) (string, error) {
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(path)
		return "a link to " + target, err
	}
	if !info.Mode().IsRegular() {
		return info.Mode().String(), nil
	}
	content, err := os.ReadFile(path)
	description := fmt.Sprintf("%s %q", info.Mode(), content)
	if info.ModTime().Equal(longAgo) { // other times may be finer than the disk keeps
		description += ", from long ago"
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Nlink > 1 {
		description += ", hard-linked"
	}
	value := make([]byte, 64)
	if size, err := unix.Getxattr(path, attribute, value); err == nil {
		description += fmt.Sprintf(", with the attribute %q", value[:size])
	}
	return description, err
}

func (l likeness) without(dir string) likeness {
	rest := maps.Clone(l)
	maps.DeleteFunc(rest, func(rel, _ string) bool { return pathname.Within(rel, dir) })
	return rest
}

// compareWith returns an error that names the first difference from the folder, if there is one.
func (l likeness) compareWith(dir string) error {
	now, err := likenessOf(dir)
	if err != nil {
		return err
	}
	for _, rel := range slices.Sorted(maps.Keys(l)) {
		if now[rel] == "" {
			return fmt.Errorf("%q is gone", rel)
		}
		if now[rel] != l[rel] {
			return fmt.Errorf("%q was %s, and is now %s", rel, l[rel], now[rel])
		}
	}
	for _, rel := range slices.Sorted(maps.Keys(now)) {
		if l[rel] == "" {
			return fmt.Errorf("%q should not be there", rel)
		}
	}
	return nil
}
