package agent

import (
	"encoding/json"
	"path/filepath"

	"worktree-care/hooks"
	"worktree-care/internal/state"
)

var opencode = Agent{
	Name:              "opencode",
	program:           "opencode",
	home:              opencodeHome,
	worktreeFolders:   opencodeWorktreeFolders,
	NeverEndsSessions: true,
	Daemon: &Daemon{
		Title:       "OpenCode's server",
		HowToStop:   "stop it, to start it again from a folder that is in no worktree",
		subcommands: []string{"serve", "web"},
	},
	Shim: &Shim{
		file:     "plugins/" + state.Program + ".js",
		OwnsFile: true,
		Plugin:   opencodePlugin,
	},
}

func opencodeHome(dirs state.Dirs) string {
	return filepath.Join(dirs.Config, "opencode")
}

func opencodeWorktreeFolders(dirs state.Dirs) []string {
	xdgDataHome := filepath.Dir(dirs.Data)
	return []string{filepath.Join(xdgDataHome, "opencode", "worktree")}
}

// opencodePlugin fills in hooks/opencode.js, which picks the events and writes the payload.
func opencodePlugin(scriptDir string) ([]byte, error) {
	quotedPath, err := json.Marshal(filepath.Join(scriptDir, "session"))
	if err != nil {
		return nil, err
	}
	return hooks.Fill("opencode.js", "@SESSION_SCRIPT@", string(quotedPath)), nil
}
