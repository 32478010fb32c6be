package agent

import "worktree-care/internal/state"

// vibeKanban is known only by the folder of its worktrees.
var vibeKanban = Agent{
	Name: "vibe-kanban",
	worktreeFolders: func(state.Dirs) []string {
		return []string{"/var/tmp/vibe-kanban/worktrees"}
	},
}
