package setup

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// installPath is the PATH that passes start from: it has the git of the install, and the programs of preRemove.
func installPath() string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// gitLast starts the line with which the first release's "run" script puts the folder of its git last on PATH.
const gitLast = "\nPATH=${PATH:-/usr/bin:/bin}:"

func runScriptHas(d state.Dirs, part string) bool {
	f, _ := readFile(filepath.Join(scriptDir(d), "run")) // one that cannot be read has not started us
	return bytes.Contains(f.content, []byte(part))
}

// PreferInstalledGit puts the git of the install first on PATH, if a script of the first release has put it last.
func PreferInstalledGit(d state.Dirs) error {
	path := os.Getenv("PATH")
	last := path[strings.LastIndexByte(path, filepath.ListSeparator)+1:]
	if !filepath.IsAbs(last) || !runScriptHas(d, gitLast+text.ScriptQuote(last)+"\n") {
		return nil
	}
	return os.Setenv("PATH", last+string(filepath.ListSeparator)+path)
}
