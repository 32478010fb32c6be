// Package policy makes every decision: what happens to a worktree, when an archive expires, and
// whether automatic passes run. It does no I/O.
package policy

import (
	"maps"
	"time"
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
	// Stoppable is set for Process, if signals to these processes of the user's own would end the use.
	Stoppable []Holder
}

// Findings holds a worktree's findings, each under the reason that it gives for keeping it.
type Findings map[Reason]Finding

// Facts is all that a verdict rests on.
type Facts struct {
	Path           string // for the commands that hints spell
	Findings       Findings
	Work           Work
	WorkDetail     string   // such as "merged into main" or "2 changed files"
	LocalItems     []string // some of the paths that make it Local
	LastActivity   time.Time
	FutureTime     bool // LastActivity is when a time in the future was first seen
	HasBuildOutput bool
	StaleLock      *StaleLock // nil unless the finding Locked is about one
	StopAsked      bool       // the user gave `remove --stop`
	// EmptyBranch is set if its branch never had a commit. It is looked for only under deleteEmptyBranch.
	EmptyBranch bool
	// OthersRepository is for root in a repository of another user's, where not even `remove` may act.
	OthersRepository bool
	// PruneBefore is set for a missing worktree: git itself would forget one last used before then.
	PruneBefore time.Time
	Task        TaskFacts
	Loss        Loss    // known only once the worktrees of a pass have been weighed together
	Linked      Linked  // likewise
	Overrun     Overrun // likewise; set for those that must give way to the repository's budget
}

// Has reports whether there is a finding for that reason.
func (f Facts) Has(reason Reason) bool {
	_, found := f.Findings[reason]
	return found
}

// With returns a copy of the facts that has one more finding.
func (f Facts) With(reason Reason, finding Finding) Facts {
	findings := Findings{}
	maps.Copy(findings, f.Findings)
	findings[reason] = finding
	f.Findings = findings
	return f
}

// Without returns a copy of the facts that lacks a finding.
func (f Facts) Without(reason Reason) Facts {
	f.Findings = maps.Clone(f.Findings)
	delete(f.Findings, reason)
	return f
}
