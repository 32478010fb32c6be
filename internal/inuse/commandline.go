package inuse

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/pathname"
)

// These bound the work for one command line, which may list a whole tree.
const (
	maxNamedPaths = 256
	maxPathLength = 4096
)

// interpretedFile returns the file that an interpreter runs, if any: its first argument that is no option.
func (p process) interpretedFile() []string {
	for i, arg := range p.args {
		if i == 0 || strings.HasPrefix(arg, "-") {
			continue
		}
		path := p.resolve(arg)
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		return []string{path}
	}
	return nil
}

// namedPaths returns whatever in the command line may be a path.
func (p process) namedPaths() []string {
	var paths []string
	for _, arg := range p.args {
		for _, word := range pathLikeWords(arg) {
			if len(paths) == maxNamedPaths {
				return paths
			}
			path := p.resolve(word)
			if path != "" && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// resolve returns what a word means to the process as a path, or "".
func (p process) resolve(word string) string {
	if filepath.IsAbs(word) {
		return pathname.Real(word)
	}
	if p.cwd == "" {
		return ""
	}
	// Any word could be a relative path, so we take only one whose first part exists.
	first, _, _ := strings.Cut(word, "/")
	if _, err := os.Lstat(p.cwd + "/" + first); err != nil {
		return ""
	}
	return pathname.Real(p.cwd + "/" + word)
}

// pathLikeWords returns an argument and its parts. It is split in several ways, since a path may itself
// hold a space or a colon.
func pathLikeWords(arg string) []string {
	words := []string{arg}
	words = append(words, splitAtAny(arg, "=")...)                  // --root=/a b
	words = append(words, splitAtAny(arg, `"'`)...)                 // cd "/a b"
	words = append(words, splitAtAny(arg, " \t\n\"'=:,;|&<>()")...) // a list, a URL or a line of shell
	slash := strings.IndexByte(arg, '/')
	if slash > 0 && (arg[0] == '-' || arg[0] == '@') { // -I/include, or @/file
		words = append(words, arg[slash:])
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" || len(word) > maxPathLength })
	return slices.Compact(words)
}

func splitAtAny(s, separators string) []string {
	return strings.FieldsFunc(s, func(c rune) bool { return strings.ContainsRune(separators, c) })
}
