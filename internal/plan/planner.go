// Package plan turns the facts of worktrees into verdicts, weighed together and fitted to their budgets.
package plan

import (
	"worktree-care/internal/catalog"
	"worktree-care/internal/document"
	"worktree-care/internal/invocation"
	"worktree-care/internal/lookup"
	"worktree-care/internal/task"
)

// Observer is told of progress.
type Observer interface {
	// Scanning comes before worktrees are read. Those given have only their names and paths yet.
	// Any goroutine may call scanned.
	Scanning(pending []document.Worktree, manyRepositories bool) (scanned func(document.Worktree), end func())
}

// Planner surveys worktrees, and changes nothing.
type Planner struct {
	run      *invocation.Invocation
	archives *catalog.Service
	finder   *lookup.Finder
	observer Observer
	tracker  task.Tracker
}

// NewPlanner reads and writes nothing yet.
func NewPlanner(
	run *invocation.Invocation,
	archives *catalog.Service,
	finder *lookup.Finder,
	observer Observer,
) *Planner {
	return &Planner{run: run, archives: archives, finder: finder, observer: observer}
}
