// Package task keeps the records of managed worktrees, and reconciles them with git.
package task

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Mode is how a task may use its worktree.
type Mode string

// The modes.
const (
	Isolated Mode = "isolated"
	ReadOnly Mode = "read-only"
	Shared   Mode = "shared"
)

// Modes lists them all.
var Modes = []Mode{Isolated, ReadOnly, Shared}

// State is where a managed worktree stands.
type State string

// The states. The last three are never stored: they are where git and the record disagree.
const (
	Active     State = "active"
	Conflict   State = "conflict"
	Integrated State = "integrated"
	Archived   State = "archived"
	Missing    State = "missing"
	Drifted    State = "drifted"
	Corrupt    State = "corrupt"
)

// Record is what is stored of a managed worktree.
type Record struct {
	ID      string    `toml:"id"`
	Created time.Time `toml:"created"`
	Path    text.Raw  `toml:"path"`
	Branch  text.Raw  `toml:"branch"`
	Mode    Mode      `toml:"mode"`
	Owned   bool      `toml:"owned"` // we made it; otherwise it is only attached
	// Adopted is set if `finish` or `abandon` made the record. It follows its worktree, and never outlives it.
	Adopted bool     `toml:"adopted,omitempty"`
	Base    git.OID  `toml:"base"`
	Target  text.Raw `toml:"target"`
	Labels
	Roots []Root `toml:"root"`
	// BorrowsBranch is set if the branch was there before, and so is never ours to delete.
	BorrowsBranch bool `toml:"borrows_branch,omitempty"`

	State     State      `toml:"state"`
	StateHead git.OID    `toml:"state_head"` // Integrated and Archived hold while HEAD is here
	Conflicts []text.Raw `toml:"conflicts"`

	TaskState policy.TaskState `toml:"task_state"`
	Ended     time.Time        `toml:"ended,omitempty"`
	ByTracker bool             `toml:"by_tracker"` // ticketCommand set TaskState, and may change it again

	Evidence *Evidence `toml:"evidence"`
}

// Labels say what a worktree is for.
type Labels struct {
	Task      text.Raw `toml:"task"`
	Ticket    text.Raw `toml:"ticket"`
	Workspace text.Raw `toml:"workspace"`
}

// HasTask reports whether there is a task to follow.
func (l Labels) HasTask() bool { return l.Task != "" || l.Ticket != "" }

// Matches reports whether l has every label that wanted has, in any letter case.
func (l Labels) Matches(wanted Labels) bool {
	fits := func(have, want text.Raw) bool { return want == "" || strings.EqualFold(string(have), string(want)) }
	return fits(l.Task, wanted.Task) && fits(l.Ticket, wanted.Ticket) && fits(l.Workspace, wanted.Workspace)
}

// Root is a related repository.
type Root struct {
	Name   text.Raw `toml:"name"`
	Path   text.Raw `toml:"path"`
	GitDir text.Raw `toml:"git_dir"`
}

// Evidence is the outcome of a validation, which holds for one candidate only.
type Evidence struct {
	Time        time.Time    `toml:"time"`
	Candidate   git.OID      `toml:"candidate"`
	Fingerprint string       `toml:"fingerprint"`
	Commands    [][]text.Raw `toml:"commands"`
	Passed      bool         `toml:"passed"`
	// Failures are the commands that have failed on this candidate, in this validation or an earlier one,
	// and have not passed since.
	Failures [][]text.Raw `toml:"failures,omitempty"`
}

// Failed returns the Failures or, for a validation that ended with neither a pass nor one of those, its commands.
func (e *Evidence) Failed() [][]text.Raw {
	if !e.Passed && len(e.Failures) == 0 {
		return e.Commands
	}
	return e.Failures
}

// Note takes in how one command ended.
func (e *Evidence) Note(command []text.Raw, passed bool) {
	same := func(other []text.Raw) bool { return slices.Equal(other, command) }
	e.Failures = slices.DeleteFunc(slices.Clone(e.Failures), same)
	if !passed {
		e.Failures = append(e.Failures, command)
	}
}

// Checks spells its commands.
func (e *Evidence) Checks() []string { return spell(e.Commands) }

// FailedChecks spells those that Failed returns.
func (e *Evidence) FailedChecks() []string { return spell(e.Failed()) }

func spell(commands [][]text.Raw) (checks []string) {
	for _, args := range commands {
		checks = append(checks, text.ShellJoin(text.Strings(args)...))
	}
	return checks
}

// SetTaskState moves the task on, and notes when it ended.
func (r *Record) SetTaskState(s policy.TaskState, byTracker bool) {
	switch {
	case !s.Ended():
		r.Ended = time.Time{}
	case s != r.TaskState:
		r.Ended = time.Now().UTC()
	}
	r.TaskState = s
	r.ByTracker = byTracker
}

var recordFormat = state.Format[Record]{Name: "record", Version: 1}

const idPrefix = "wt_"

// NewID makes the id of a managed worktree.
func NewID() string { return idPrefix + state.RandomHex(8) }

// IsID reports whether s has the form that NewID gives.
func IsID(s string) bool {
	digits, ok := strings.CutPrefix(s, idPrefix)
	return ok && len(digits) == 8 && strings.Trim(digits, "0123456789abcdef") == ""
}

// lastLine ends a record, so that one which was cut short at the end of a line is not taken for whole.
const lastLine = "# end\n"

// Encode spells a record as it is stored.
func (r Record) Encode() ([]byte, error) {
	data, err := recordFormat.Encode(r)
	return append(data, lastLine...), err
}

func decode(file string, data []byte) (Record, error) {
	r, err := recordFormat.Decode(file, data)
	switch {
	case err != nil:
		return Record{}, err
	case !strings.Contains(string(fileio.DecodeText(data))+"\n", "\n"+lastLine):
		return Record{}, fmt.Errorf("the record %s is cut short", file)
	case r.ID+".toml" != filepath.Base(file) || !r.isValid():
		return Record{}, fmt.Errorf("the record %s holds a value that no record has", file)
	}
	return r, nil
}

func (r Record) isValid() bool {
	storedStates := []State{Active, Conflict, Integrated, Archived}
	return filepath.IsAbs(string(r.Path)) &&
		r.Base.Valid() &&
		slices.Contains(Modes, r.Mode) &&
		slices.Contains(storedStates, r.State) &&
		(r.TaskState == "" || slices.Contains(policy.TaskStates, r.TaskState))
}
