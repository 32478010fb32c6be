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

// searchPathForPasses is this command's PATH. With it, a pass finds the same git, and the programs of preRemove.
func searchPathForPasses() string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// oldPathLine starts the line with which the first release's "run" script puts the folder of its git last on PATH.
const oldPathLine = "\nPATH=${PATH:-/usr/bin:/bin}:"

func runScriptContains(dirs state.Dirs, part string) bool {
	script, _ := readFile(scriptPath(dirs, "run")) // one that cannot be read has not started us
	return bytes.Contains(script.content, []byte(part))
}

// PreferInstalledGit puts the git of the install first on PATH, if a script of the first release has put it last.
func PreferInstalledGit(dirs state.Dirs) error {
	path := os.Getenv("PATH")
	entries := filepath.SplitList(path)
	if len(entries) == 0 {
		return nil
	}
	last := entries[len(entries)-1]
	if !filepath.IsAbs(last) || !runScriptContains(dirs, oldPathLine+text.ScriptQuote(last)+"\n") {
		return nil
	}
	return os.Setenv("PATH", last+string(filepath.ListSeparator)+path)
}
