package inuse

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/pathname"
)

// maxNamedPaths bounds the work for one command line, which may list a whole tree.
const maxNamedPaths = 256

// typed is the command that the user just typed. It names the worktree only to tell us which one is meant.
type typed struct {
	ancestors []process
	pipeline  map[int]bool // by pid
}

func typedCommand(processes []process) typed {
	t := typed{ancestors: ancestorsAmong(processes), pipeline: map[int]bool{}}
	self := slices.IndexFunc(processes, func(p process) bool { return p.pid == os.Getpid() })
	if self < 0 {
		return t
	}
	// A pipe that our shell has too is not of this command: a background job inherits it as well.
	inherited := map[string]bool{}
	for _, ancestor := range t.ancestors {
		if !ancestor.runsThisProgram() {
			for _, pipe := range ancestor.pipes {
				inherited[pipe] = true
			}
		}
	}
	for queue := []process{processes[self]}; len(queue) > 0; queue = queue[1:] {
		for _, pipe := range queue[0].pipes {
			for _, p := range processes {
				if !inherited[pipe] && !t.pipeline[p.pid] && slices.Contains(p.pipes, pipe) {
					t.pipeline[p.pid] = true
					queue = append(queue, p)
				}
			}
		}
	}
	return t
}

// pathsNamedBy returns the paths in a process's command line that count as its use.
func (t typed) pathsNamedBy(p process) []string {
	if p.runsThisProgram() || t.pipeline[p.pid] {
		return nil
	}
	// A subshell has the command line of the shell that it came from.
	if slices.ContainsFunc(t.ancestors, func(ancestor process) bool { return slices.Equal(ancestor.args, p.args) }) {
		return p.script()
	}
	return p.namedPaths()
}

// script returns the file that an interpreter runs: its first argument that is no option.
func (p process) script() []string {
	for i, arg := range p.args {
		if i == 0 || strings.HasPrefix(arg, "-") {
			continue
		}
		path := p.resolve(arg)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return []string{path}
		}
		break
	}
	return nil
}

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
	// Any word can be a relative path, so it must at least begin as one that exists.
	first, _, _ := strings.Cut(word, "/")
	if _, err := os.Lstat(p.cwd + "/" + first); err != nil {
		return ""
	}
	return pathname.Real(p.cwd + "/" + word)
}

// pathLikeWords returns an argument and its parts, since a path may stand in an option, as in
// -I/wt/include or --root=/wt, in a list, in a URL, or in a line of shell.
func pathLikeWords(arg string) []string {
	words := []string{arg}
	for _, separators := range []string{"=", `"'`, " \t\n\"'=:,;|&<>()"} {
		words = append(words, strings.FieldsFunc(arg, func(c rune) bool { return strings.ContainsRune(separators, c) })...)
	}
	if slash := strings.IndexByte(arg, '/'); slash > 0 && (arg[0] == '-' || arg[0] == '@') {
		words = append(words, arg[slash:])
	}
	const longestPath = 4096
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" || len(word) > longestPath })
	return slices.Compact(words)
}
