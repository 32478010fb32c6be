package inuse

import (
	"path/filepath"
	"slices"

	"worktree-care/internal/pathname"
)

// isGitMonitor is true of git's own fsmonitor daemon, which any `git status` may start, and which never ends
// by itself.
func (p process) isGitMonitor() bool {
	if len(p.args) < 2 {
		return false
	}
	switch filepath.Base(p.args[0]) {
	case "git":
		return len(p.args) > 2 && p.args[1] == "fsmonitor--daemon" && p.args[2] == "run"
	case "git-fsmonitor--daemon":
		return p.args[1] == "run"
	}
	return false
}

// Monitors returns the pids of the fsmonitor daemons that hold something in the folders. They are no users.
func (s *Snapshot) Monitors(dirs ...string) []int {
	var pids []int
	for _, dir := range dirs {
		for _, use := range s.monitors.candidatesIn(dir) {
			if !use.OnlyNamed && !slices.Contains(pids, use.PID) && pathname.Reaches(use.Path, dir) {
				pids = append(pids, use.PID)
			}
		}
	}
	return pids
}
