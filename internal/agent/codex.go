package agent

import (
	"os"
	"path/filepath"

	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

const (
	codexFolder       = ".codex"
	codexHomeVariable = "CODEX_HOME"
)

var codex = Agent{
	Name:            "codex",
	program:         "codex",
	home:            codexHome,
	worktreeFolders: codexWorktreeFolders,
	Shim: &Shim{
		file: "hooks.json",
		Note: "Codex runs a new hook only after you approve it under /hooks.",
		JSON: &JSONHooks{
			entry: codexEntry,
			events: []event{
				{"SessionStart", sessionStart},
				{"Stop", sessionTouch},
				{"SessionEnd", sessionEnd},
			},
		},
	},
}

func codexHome(dirs state.Dirs) string {
	return movableHome(dirs, codexHomeVariable, codexFolder)
}

func codexWorktreeFolders(dirs state.Dirs) []string {
	home := pathname.ExpandHome(os.Getenv(codexHomeVariable))
	if home == "" {
		home = filepath.Join(dirs.Home, codexFolder)
	}
	return []string{filepath.Join(home, "worktrees")}
}

func codexEntry(command string) any {
	const timeoutSeconds = 3
	return nestedEntry(command, timeoutSeconds)
}
