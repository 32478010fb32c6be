package setup

import (
	"worktree-care/internal/agent"
	"worktree-care/internal/state"
)

// shimEdit returns the edit that puts an agent's shim into its file.
func shimEdit(dirs state.Dirs, a agent.Agent) edit {
	return edit{
		path:   a.ShimFile(dirs),
		what:   a.Name + " shim",
		syntax: shimSyntax(a.Shim),
		mode:   0o600,
		add: func(original []byte) ([]byte, error) {
			return addShim(original, a, scriptDir(dirs))
		},
	}
}

func shimSyntax(shim *agent.Shim) syntax {
	switch {
	case shim.OwnsFile:
		return wholeFile
	case shim.JSON != nil:
		return jsonHooks
	default:
		return markedLines
	}
}

func addShim(original []byte, a agent.Agent, scripts string) ([]byte, error) {
	shim := a.Shim
	switch {
	case shim.JSON != nil:
		return addJSONHooks(original, *shim.JSON, shim.JSON.Entries(a.Name, scripts))
	case shim.Lines != nil:
		return appendLines(original, shim.Lines(scripts)...), nil
	default:
		return shim.Plugin(scripts)
	}
}
