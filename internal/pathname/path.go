// Package pathname gives paths one spelling, and tells whether two lead to the same place.
package pathname

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

// ExpandHome replaces a leading ~ or ~user, which reach us unexpanded from config files and quotes.
func ExpandHome(path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home := os.Getenv("HOME")
	if name != "" {
		account, err := user.Lookup(name)
		if err != nil {
			return path
		}
		home = account.HomeDir
	}
	if home == "" {
		return path
	}
	// Not filepath.Join: it folds ".." before symlinks are resolved.
	return cmp.Or(strings.TrimRight(home, "/")+path[1+len(name):], "/")
}

// Real gives one spelling to a path as people type it: absolute, clean and, as far as the
// path exists, with symlinks resolved and in the letter case that the disk has.
func Real(path string) string {
	path = ExpandHome(path)
	if !filepath.IsAbs(path) {
		// Not filepath.Abs: it folds ".." into $PWD before symlinks are resolved.
		if cwd, err := os.Getwd(); err == nil {
			path = cwd + "/" + path
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return spellingOnDisk(resolved)
	}
	parent, name := filepath.Split(strings.TrimRight(path, "/"))
	if parent == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(Real(parent), name)
}

// Within reports whether path is dir or lies beneath it. Both must be clean.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// FromMountTable undoes the escapes in a path from Linux's mount table.
func FromMountTable(field string) string {
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(field)
}
