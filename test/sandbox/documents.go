package sandbox

import "time"

// Worktree is a worktree in the JSON of `list` and `status`.
type Worktree struct {
	Path, Repository, Branch, Head, Work string
	Changed, Untracked, Unpushed         int
	Sparse                               bool
	Submodules                           []string
	LastActivity                         time.Time `json:"last_activity"`
	Bytes                                struct {
		Total, Data, Reclaimable int64
		Stored, Shared           int64
		BuildOutput              int64 `json:"build_output"`
	}
	Action, Reason, Detail, Hint string
	Due                          *time.Time
	Record                       *Record
}

// Record is the record of a managed worktree.
type Record struct {
	ID, State, Mode, Task, Ticket, Workspace string
	TaskState                                string `json:"task_state"`
	Conflicts                                []string
}

// Outcome is one result of `clean` or `remove`.
type Outcome struct {
	Path, Action, Reason, Archive, Error string
	Freed, Deleted, Stored               int64
}

// Archive is an archive in the JSON of `archives`.
type Archive struct {
	ID, Path, Repository, Branch, Head, Ref, Dir string
	Bytes                                        int64
	SoleCopy                                     bool `json:"sole_copy"`
	Created                                      time.Time
	Expires                                      *time.Time
}

// Event is a line of the log.
type Event struct{ Action, Path, Reason, Detail, Trigger, Archive string }

// Failure is the JSON of a command that failed.
type Failure struct {
	Error struct{ Code, Message, Hint string }
}

// Ask runs a command with --json, requires success, and decodes its document.
func Ask[T any](w *World, args ...string) T {
	w.T.Helper()
	return JSON[T](w.Care(append([]string{"--json"}, args...)...).OK())
}

// List runs `list`.
func (w *World) List(args ...string) []Worktree {
	w.T.Helper()
	return Ask[struct{ Worktrees []Worktree }](w, append([]string{"list"}, args...)...).Worktrees
}

// Status runs `status`.
func (w *World) Status(args ...string) Worktree {
	w.T.Helper()
	return Ask[Worktree](w, append([]string{"status"}, args...)...)
}

// Clean runs `clean`.
func (w *World) Clean(args ...string) []Outcome {
	w.T.Helper()
	return Ask[struct{ Results []Outcome }](w, append([]string{"clean"}, args...)...).Results
}

// Archives runs `archives --all`.
func (w *World) Archives() []Archive {
	w.T.Helper()
	return Ask[struct{ Archives []Archive }](w, "archives", "--all").Archives
}

// Log runs `log --all`; the newest event comes first.
func (w *World) Log() []Event {
	w.T.Helper()
	return Ask[struct{ Events []Event }](w, "log", "--all").Events
}

// Verdict requires a worktree's action and reason, as in "keep recent".
func (w *World) Verdict(name, want string) Worktree {
	w.T.Helper()
	got := w.Status(name)
	Equal(w.T, "verdict of "+name+" ("+got.Detail+")", got.Action+" "+got.Reason, want)
	return got
}
