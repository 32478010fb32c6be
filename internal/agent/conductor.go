package agent

import (
	"path/filepath"

	"worktree-care/internal/state"
)

// conductor is known only by the folder of its worktrees.
var conductor = Agent{
	Name: "conductor",
	worktreeFolders: func(dirs state.Dirs) []string {
		return []string{filepath.Join(dirs.Home, "conductor", "workspaces")}
	},
}
