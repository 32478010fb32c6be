// Package pass has the commands that free space: clean, trim, remove, share, archives drop, and automatic passes.
package pass

import (
	"worktree-care/internal/catalog"
	"worktree-care/internal/invocation"
	"worktree-care/internal/plan"
	"worktree-care/internal/scope"
)

// Observer is told of progress.
type Observer interface {
	// Reclaiming comes before a pass acts on that many worktrees. Any goroutine may call finished.
	Reclaiming(total int) (finished func(Result), end func())
}

// Service has a method for each command.
type Service struct {
	run      *invocation.Invocation
	scopes   *scope.Reader
	archives *catalog.Service
	planner  *plan.Planner
	observer Observer
}

// New reads and writes nothing yet.
func New(
	run *invocation.Invocation,
	scopes *scope.Reader,
	archives *catalog.Service,
	planner *plan.Planner,
	observer Observer,
) *Service {
	return &Service{run: run, scopes: scopes, archives: archives, planner: planner, observer: observer}
}
