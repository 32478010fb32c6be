package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"worktree-care/hooks"
	"worktree-care/internal/fileio"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Agent is a tool whose sessions hold leases.
type Agent struct {
	Name    string
	Aliases []string
	program string
	// home is its folder, and file the one in it that we edit.
	home   func(state.Dirs) string
	file   string
	syntax syntax
	add    func(a Agent, d state.Dirs, theirs []byte) ([]byte, error)
	note   string

	// For those that take hooks in JSON:
	events    []event
	entry     func(command string) any
	versioned bool
	comments  bool
}

// event pairs an agent's name for a moment in a session with ours.
type event struct{ theirs, ours string }

// Agents has an entry for each one.
var Agents = []Agent{
	{
		Name: "claude", Aliases: []string{"claude-code"}, program: "claude", home: homeOf("CLAUDE_CONFIG_DIR", "", ".claude"),
		file: "settings.json", syntax: jsonHooks, add: addHooks, entry: nested(5),
		events: []event{{"SessionStart", "start"}, {"CwdChanged", "touch"}, {"Stop", "touch"}, {"SessionEnd", "end"}},
	},
	{
		Name: "codex", program: "codex", home: homeOf("CODEX_HOME", "", ".codex"),
		file: "hooks.json", syntax: jsonHooks, add: addHooks, entry: nested(3),
		events: []event{{"SessionStart", "start"}, {"Stop", "touch"}, {"SessionEnd", "end"}},
		note:   "Codex runs a new hook only after you approve it under /hooks.",
	},
	{
		Name: "gemini", Aliases: []string{"gemini-cli"}, program: "gemini", home: homeOf("GEMINI_CLI_HOME", ".gemini", ".gemini"),
		file: "settings.json", syntax: jsonHooks, add: addHooks, entry: nested(5000), comments: true,
		events: []event{{"SessionStart", "start"}, {"AfterAgent", "touch"}, {"SessionEnd", "end"}},
	},
	{
		Name: "cursor", program: "cursor-agent", home: homeOf("", "", ".cursor"),
		file: "hooks.json", syntax: jsonHooks, add: addHooks, versioned: true, comments: true,
		entry:  func(command string) any { return map[string]any{"command": command} },
		events: []event{{"sessionStart", "start"}, {"stop", "touch"}, {"sessionEnd", "end"}},
	},
	{
		Name: "copilot", Aliases: []string{"copilot-cli"}, program: "copilot", home: homeOf("COPILOT_HOME", "", ".copilot"),
		file: "hooks/" + marker + ".json", syntax: wholeFile, add: addHooks, versioned: true,
		entry:  func(command string) any { return map[string]any{"type": "command", "bash": command, "timeoutSec": 5} },
		events: []event{{"sessionStart", "start"}, {"agentStop", "touch"}, {"sessionEnd", "end"}},
	},
	{
		Name: "opencode", program: "opencode", home: func(d state.Dirs) string { return d.Config + "/opencode" },
		file: "plugins/" + marker + ".js", syntax: wholeFile, add: addPlugin,
	},
	{
		Name: "tmux", program: "tmux", home: tmuxConfig, syntax: markedLines, add: addTmuxHooks,
		note: "tmux reads its new hooks when its server next starts.",
	},
}

// homeOf finds a folder that is beneath what a variable names, or else at usual in the home folder.
func homeOf(variable, beneath, usual string) func(state.Dirs) string {
	return func(d state.Dirs) string {
		if dir := os.Getenv(variable); dir != "" {
			return filepath.Join(pathname.Real(dir), beneath)
		}
		return filepath.Join(d.Home, usual)
	}
}

// Present reports whether the agent seems to be on this machine.
func (a Agent) Present(d state.Dirs) bool {
	return fileio.Exists(a.home(d)) || proc.Find(a.program) != ""
}

func (a Agent) edit(d state.Dirs) edit {
	return edit{
		path: filepath.Join(a.home(d), a.file), what: a.Name + " shim", syntax: a.syntax, mode: 0o600,
		add: func(theirs []byte) ([]byte, error) { return a.add(a, d, theirs) },
	}
}

// nested is the shape of entry that Claude Code, Codex and Gemini CLI share; each has its own unit of time.
func nested(timeout int) func(string) any {
	return func(command string) any {
		return map[string]any{"hooks": []any{map[string]any{"type": "command", "command": command, "timeout": timeout}}}
	}
}

// callShim is a command that succeeds in silence even when the shim is gone.
func callShim(d state.Dirs, name, arguments string) string {
	return strings.TrimSpace(text.ScriptQuote(filepath.Join(shimDir(d), name))+" "+arguments) + " 2>/dev/null || true"
}

func addHooks(a Agent, d state.Dirs, theirs []byte) ([]byte, error) {
	var entries []jsonEntry
	for _, event := range a.events {
		entries = append(entries, jsonEntry{event.theirs, a.entry(callShim(d, "session", a.Name+" "+event.ours))})
	}
	return addJSON(theirs, entries, a.versioned, a.comments)
}

func addPlugin(_ Agent, d state.Dirs, _ []byte) ([]byte, error) {
	shim, err := json.Marshal(filepath.Join(shimDir(d), "session"))
	return fill(hooks.Files, "opencode.js", "@SESSION_SHIM@", string(shim)), err
}

func tmuxConfig(d state.Dirs) string {
	if xdg := d.Config + "/tmux/tmux.conf"; fileio.Exists(xdg) && !fileio.Exists(d.Home+"/.tmux.conf") {
		return xdg
	}
	return d.Home + "/.tmux.conf"
}

// addTmuxHooks asks for a pass when a pane or session closes. A pane's own shell already counts as a use.
func addTmuxHooks(_ Agent, d state.Dirs, theirs []byte) ([]byte, error) {
	command := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "#", "##").Replace("worktree_care_trigger=tmux " + callShim(d, "pass", ""))
	var lines []string
	for _, event := range []string{"session-closed", "pane-exited"} {
		// At an index of its own, it replaces none of the user's.
		lines = append(lines, "set-hook -g "+event+`[7412] { run-shell -b "`+command+`" }`)
	}
	return appendLines(theirs, lines...), nil
}
