package agent

import (
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"worktree-care/internal/fileio"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

const (
	copilotFolder       = ".copilot"
	copilotHomeVariable = "COPILOT_HOME"
)

var copilot = Agent{
	Name:      "copilot",
	Aliases:   []string{"copilot-cli"},
	Title:     "Copilot CLI",
	program:   "copilot",
	home:      copilotHome,
	clientPID: parentOfHookShell,
	Shim: &Shim{
		file:     "hooks/" + state.Program + ".json",
		OwnsFile: true,
		JSON: &JSONHooks{
			NeedsVersion: true,
			entry:        copilotEntry,
			events: []event{
				{"sessionStart", sessionStart},
				{"agentStop", sessionTouch},
				{"sessionEnd", sessionEnd},
			},
		},
	},
	Registries: []Registry{{
		Homes:        []string{copilotFolder},
		HomeVariable: copilotHomeVariable,
		Records:      "session-state/*/workspace.yaml",
		Parse:        parseCopilotSession,
	}},
}

func copilotHome(dirs state.Dirs) string {
	return movableHome(dirs, copilotHomeVariable, copilotFolder)
}

func copilotEntry(command string, _ event) any {
	return map[string]any{"type": "command", "bash": command, "timeoutSec": 5}
}

// parseCopilotSession reads a session, which is open while a file inuse.PID.lock beside it names a live process.
func parseCopilotSession(record Record) (Session, error) {
	var fields struct{ Cwd string }
	if err := yaml.Unmarshal(record.Text, &fields); err != nil {
		return Session{}, err
	}
	if fields.Cwd == "" {
		return Session{}, errMissingFields
	}
	locks, err := fileio.List(filepath.Dir(record.Path), ".lock")
	if err != nil {
		return Session{}, err
	}
	session := Session{ID: record.folderName(), Dirs: []string{fields.Cwd}}
	for _, lock := range locks {
		name := strings.TrimSuffix(filepath.Base(lock), ".lock")
		pid, err := strconv.Atoi(strings.TrimPrefix(name, "inuse."))
		if err == nil && proc.Alive(pid) {
			session.Open = true
		}
	}
	return session, nil
}
