package agent

import (
	"path/filepath"
	"strings"

	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Shim is an agent's session hook: what `install --agents` adds to one of its files, so that it calls our scripts.
// Exactly one of JSON, Lines and Plugin is set.
type Shim struct {
	// file is relative to the agent's home. It is "" if that home is a single file.
	file string
	// OwnsFile means that the whole file is ours, with no settings of the user's in it.
	OwnsFile bool
	// Note tells the user what must happen before the shim works.
	Note string
	// Blocked, if set, says why the agent will not run the installed shim, or returns nil. It is given
	// the content of the shim's file.
	Blocked func(dirs state.Dirs, content []byte) error

	// JSON describes entries in a JSON file.
	JSON *JSONHooks
	// Lines returns lines for the end of a file whose comments begin with "#".
	Lines func(scriptDir string) []string
	// Plugin returns a whole file.
	Plugin func(scriptDir string) ([]byte, error)
}

// ShimFile returns the file that the shim goes into. The agent must be one of Installable.
func (a Agent) ShimFile(dirs state.Dirs) string {
	return filepath.Join(a.home(dirs), a.Shim.file)
}

// JSONHooks describes a file of the form {"hooks": {"EVENT": [ENTRY, ...]}}.
type JSONHooks struct {
	// NeedsVersion means that the file must have "version": 1.
	NeedsVersion bool
	// AllowsComments means that the agent accepts comments and trailing commas.
	AllowsComments bool

	events []event
	// entry returns the JSON value that makes the agent run a line of shell.
	entry func(command string, e event) any
}

// event pairs an agent's name for a moment in a session with ours.
type event struct {
	theirs string
	ours   sessionEvent
}

// sessionEvent is the second argument of the "session" script.
type sessionEvent string

const (
	sessionStart sessionEvent = "start"
	sessionTouch sessionEvent = "touch"
	sessionEnd   sessionEvent = "end"
)

// HookEntry is a value for the list of hooks of one event.
type HookEntry struct {
	Event string
	Value any
}

// Entries returns the entry for each event, for the agent with that name.
func (h JSONHooks) Entries(agentName, scriptDir string) []HookEntry {
	var entries []HookEntry
	for _, e := range h.events {
		command := callScript(scriptDir, "session", agentName, string(e.ours))
		entries = append(entries, HookEntry{Event: e.theirs, Value: h.entry(command, e)})
	}
	return entries
}

// Events returns the agent's names of the events that we have an entry for.
func (h JSONHooks) Events() []string {
	var names []string
	for _, e := range h.events {
		names = append(names, e.theirs)
	}
	return names
}

// nestedEntry is the shape of entry that several agents share. Each has its own unit for the timeout.
func nestedEntry(command string, timeout int) map[string]any {
	hook := map[string]any{"type": "command", "command": command, "timeout": timeout}
	return map[string]any{"hooks": []any{hook}}
}

// callScript returns a line of shell that succeeds in silence even when the script is gone.
// The arguments are words of our own, which need no quoting.
func callScript(scriptDir, script string, args ...string) string {
	words := []string{text.ScriptQuote(filepath.Join(scriptDir, script))}
	words = append(words, args...)
	return strings.Join(words, " ") + " 2>/dev/null || true"
}

// SessionScript is how the path of the script that every shim calls ends.
const SessionScript = state.Program + "/hooks/session"

// CommandKeys are the keys under which any agent's entry has its line of shell. Uninstall knows our entries by them.
var CommandKeys = []string{"command", "bash"}
