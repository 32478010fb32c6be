package agent

import (
	"fmt"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
)

// tmux takes no leases, since a pane's own shell already counts as a use. Its shim only asks for a pass.
var tmux = Agent{
	Name:    "tmux",
	program: "tmux",
	home:    tmuxConfigFile,
	Shim: &Shim{
		Note:  "tmux reads its new hooks when its server next starts.",
		Lines: tmuxLines,
	},
}

// tmuxHookIndex is our place in tmux's array of hooks for an event. It is far from any that the user has set.
const tmuxHookIndex = 7412

func tmuxConfigFile(dirs state.Dirs) string {
	inHome := dirs.Home + "/.tmux.conf"
	inConfig := dirs.Config + "/tmux/tmux.conf"
	if fileio.Exists(inConfig) && !fileio.Exists(inHome) {
		return inConfig
	}
	return inHome
}

func tmuxLines(scriptDir string) []string {
	// Within double quotes, tmux expands variables and formats before the shell sees the line.
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "#", "##")
	command := escaper.Replace("worktree_care_trigger=tmux " + callScript(scriptDir, "pass"))
	var lines []string
	for _, hook := range []string{"session-closed", "pane-exited"} {
		lines = append(lines, fmt.Sprintf(`set-hook -g %s[%d] { run-shell -b "%s" }`, hook, tmuxHookIndex, command))
	}
	return lines
}
