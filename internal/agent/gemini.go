package agent

import (
	"path/filepath"

	"worktree-care/internal/state"
)

var gemini = Agent{
	Name:                  "gemini",
	Aliases:               []string{"gemini-cli"},
	program:               "gemini",
	home:                  geminiHome,
	clientPID:             parentOfHookShell,
	worktreesInRepository: ".gemini/worktrees",
	Shim: &Shim{
		file: "settings.json",
		JSON: &JSONHooks{
			AllowsComments: true,
			entry:          geminiEntry,
			events: []event{
				{"SessionStart", sessionStart},
				{"AfterAgent", sessionTouch},
				{"SessionEnd", sessionEnd},
			},
		},
	},
}

// geminiHome differs from the others: the variable stands for the user's home folder, not for the agent's own.
func geminiHome(dirs state.Dirs) string {
	return filepath.Join(movableHome(dirs, "GEMINI_CLI_HOME", "."), ".gemini")
}

func geminiEntry(command string, _ event) any {
	const timeoutMilliseconds = 5000
	return nestedEntry(command, timeoutMilliseconds)
}
