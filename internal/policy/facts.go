// Package policy decides what happens to a worktree. It does no I/O.
package policy

import "time"

// Action is what a verdict says to do.
type Action string

// The actions.
const (
	Keep   Action = "keep"
	Trim   Action = "trim"
	Remove Action = "remove"
)

// Reason names a row of the policy.
type Reason string

// The reasons, in the order in which they are tried.
const (
	Missing     Reason = "missing"
	Broken      Reason = "broken"
	Unreadable  Reason = "unreadable"
	OtherUser   Reason = "other-user"
	Locked      Reason = "locked"
	Kept        Reason = "kept"
	Base        Reason = "base"
	Operation   Reason = "operation"
	Session     Reason = "session"
	Process     Reason = "process"
	Recent      Reason = "recent"
	Nested      Reason = "nested"
	Submodule   Reason = "submodule"
	Mount       Reason = "mount"
	Unborn      Reason = "unborn"
	TooLarge    Reason = "too-large"
	Undeletable Reason = "undeletable"
	Task        Reason = "task"
	Attached    Reason = "attached"
	Waiting     Reason = "waiting"
)

// Work is where a worktree's work stands. Each value is also the reason for removing it.
type Work string

// The states of work.
const (
	Finished Work = "finished"
	Empty    Work = "empty"
	Pushed   Work = "pushed"
	Local    Work = "local"
)

// Finding is one fact that speaks for keeping a worktree.
type Finding struct {
	Detail string   // in plain words
	Items  []string // the paths or processes meant
	Next   string   // what would change it
}

// Findings holds them by the row that each satisfies.
type Findings map[Reason]Finding

// Facts is all that a verdict rests on.
type Facts struct {
	Findings       Findings
	Work           Work
	WorkDetail     string   // such as "merged into main" or "2 changed files"
	LocalItems     []string // some of the paths that make it Local
	LastActivity   time.Time
	FutureTime     bool // LastActivity is when a time in the future was first seen
	HasBuildOutput bool
	// OthersRepository is for root in a repository of another user's, where not even `remove` may act.
	OthersRepository bool
	// PruneBefore is set for a missing worktree: git itself would forget one last used before then.
	PruneBefore time.Time
	Task        TaskFacts
}

// Mode is who is asking.
type Mode int

// The modes.
const (
	Pass     Mode = iota
	TrimOnly      // a pass that removes nothing
	ByHand        // `remove`
	Forced        // `remove --force`
)

// Verdict is a decision with its explanation.
type Verdict struct {
	Action Action
	Reason Reason
	Finding
	Due time.Time // when the passing of time alone changes it; zero if it does not
}
