package agent

import (
	"path/filepath"

	"worktree-care/internal/state"
)

var cursor = Agent{
	Name:            "cursor",
	program:         "cursor-agent",
	home:            cursorHome,
	worktreeFolders: cursorWorktreeFolders,
	sentPayload:     isCursorPayload,
	Shim: &Shim{
		file: "hooks.json",
		JSON: &JSONHooks{
			NeedsVersion:   true,
			AllowsComments: true,
			entry:          cursorEntry,
			events: []event{
				{"sessionStart", sessionStart},
				{"beforeSubmitPrompt", sessionStart}, // an old conversation gets no sessionStart
				{"stop", sessionTouch},
				{"sessionEnd", sessionEnd},
			},
		},
	},
}

func cursorHome(dirs state.Dirs) string {
	return filepath.Join(dirs.Home, ".cursor")
}

func cursorWorktreeFolders(dirs state.Dirs) []string {
	return []string{filepath.Join(cursorHome(dirs), "worktrees")}
}

func cursorEntry(command string, _ event) any {
	return map[string]any{"command": command}
}

// isCursorPayload is needed because Cursor also runs the hooks in Claude Code's settings.
func isCursorPayload(fields payloadFields) bool {
	return fields.ConversationID != ""
}
