// Package reopen has the commands that make a worktree ready for work: restore, open, warm, and those of sessions.
package reopen

import (
	"worktree-care/internal/catalog"
	"worktree-care/internal/invocation"
	"worktree-care/internal/lookup"
	"worktree-care/internal/scope"
)

// Observer is told what a command did on the way.
type Observer interface {
	// Reopened is for a worktree that had to be restored before the command could go on.
	Reopened(worktree Restored)
	// Warmed is for a worktree that was given its dependencies.
	Warmed(worktree Warmed)
	// Lacking is for one that needed no restore, but needs a build.
	Lacking(missing Missing)
}

// Service has a method for each command.
type Service struct {
	run      *invocation.Invocation
	scopes   *scope.Reader
	archives *catalog.Service
	finder   *lookup.Finder
	observer Observer
}

// New reads and writes nothing yet.
func New(
	run *invocation.Invocation,
	scopes *scope.Reader,
	archives *catalog.Service,
	finder *lookup.Finder,
	observer Observer,
) *Service {
	return &Service{run: run, scopes: scopes, archives: archives, finder: finder, observer: observer}
}
