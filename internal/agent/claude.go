package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

const (
	claudeFolder       = ".claude"
	claudeHomeVariable = "CLAUDE_CONFIG_DIR"
)

var claude = Agent{
	Name:      "claude",
	Aliases:   []string{"claude-code"},
	Title:     "Claude Code",
	program:   "claude",
	home:      claudeHome,
	clientPID: claudePID,

	lockHolder:     claudeLockHolder,
	ResumePatience: 50 * time.Second, // within the timeout of claudeEntry

	worktreesInRepository: ".claude/worktrees",
	Shim: &Shim{
		file:    "settings.json",
		Blocked: claudeBlocked,
		JSON: &JSONHooks{
			entry: claudeEntry,
			events: []event{
				{"SessionStart", sessionStart},
				{"CwdChanged", sessionTouch},
				{"PostToolUse", sessionTouch},
				{"Stop", sessionTouch},
				{"SubagentStart", sessionStart},
				{"SubagentStop", sessionEnd},
				{"SessionEnd", sessionEnd},
			},
		},
	},
	Registries: []Registry{
		{
			Homes:        []string{claudeFolder},
			HomeVariable: claudeHomeVariable,
			Records:      "sessions/[0-9]*.json",
			Parse:        parseClaudeSession,
		},
		{
			Homes:        []string{claudeFolder},
			HomeVariable: claudeHomeVariable,
			Records:      "jobs/*/state.json",
			Parse:        parseClaudeJob,
		},
	},
}

func claudeHome(dirs state.Dirs) string {
	return movableHome(dirs, claudeHomeVariable, claudeFolder)
}

func claudeEntry(command string, e event) any {
	timeoutSeconds := 5
	if e.theirs == "SessionStart" { // which may have to restore a large checkout
		timeoutSeconds = 60
	}
	entry := nestedEntry(command, timeoutSeconds)
	if e.theirs == "PostToolUse" { // only for the tool that moves a session with no CwdChanged
		entry["matcher"] = "EnterWorktree"
	}
	return entry
}

func claudeBlocked(_ state.Dirs, content []byte) error {
	var settings struct{ DisableAllHooks bool }
	_ = json.Unmarshal(fileio.DecodeText(content), &settings) // one that does not parse is reported as that
	if !settings.DisableAllHooks {
		return nil
	}
	return fault.Failed("settings", "Claude Code runs no hook while disableAllHooks is set").
		Next("take disableAllHooks out of its settings.json")
}

// claudePID reads the variable that Claude Code sets for its hooks.
func claudePID([]Ancestor) int {
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID")) // 0 if it is not set
	return pid
}

// claudeLockHolder takes only the whole reason, so that a person's words around it make the lock theirs.
func claudeLockHolder(reason string) (LockHolder, bool) {
	pattern := regexp.MustCompile(`^claude (?:session|agent) .+ \(pid ([1-9]\d{0,8})(?: start ([^()]+))?\)$`)
	match := pattern.FindStringSubmatch(reason)
	if match == nil {
		return LockHolder{}, false
	}
	pid, _ := strconv.Atoi(match[1]) // the pattern lets only a number through
	return LockHolder{PID: pid, Start: match[2]}, true
}

// parseClaudeSession reads the record of a client, which is open while its process lives.
func parseClaudeSession(record Record) (Session, error) {
	var fields struct {
		PID       json.Number
		Cwd       string
		SessionID string
	}
	if err := json.Unmarshal(record.Text, &fields); err != nil {
		return Session{}, err
	}
	pid, _ := strconv.Atoi(fields.PID.String()) // 0 if it is missing
	if pid == 0 || fields.Cwd == "" {
		return Session{}, errMissingFields
	}
	return Session{
		ID:   cmp.Or(fields.SessionID, fields.PID.String()),
		Dirs: []string{fields.Cwd},
		Open: proc.Alive(pid),
	}, nil
}

// parseClaudeJob reads the record of a background job, which is open while it works or waits for the user.
func parseClaudeJob(record Record) (Session, error) {
	var fields struct {
		State        string
		Cwd          string
		WorktreePath string
	}
	if err := json.Unmarshal(record.Text, &fields); err != nil {
		return Session{}, err
	}
	if fields.State == "" || (fields.Cwd == "" && fields.WorktreePath == "") {
		return Session{}, errMissingFields
	}
	return Session{
		ID:   record.folderName(),
		Dirs: []string{fields.Cwd, fields.WorktreePath},
		Open: strings.EqualFold(fields.State, "working") || strings.EqualFold(fields.State, "blocked"),
	}, nil
}
