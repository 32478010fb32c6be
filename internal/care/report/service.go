// Package report has the commands that only look: list, status, du, log and archives.
package report

import (
	"worktree-care/internal/catalog"
	"worktree-care/internal/invocation"
	"worktree-care/internal/lookup"
	"worktree-care/internal/plan"
	"worktree-care/internal/scope"
)

// Service has a method for each command.
type Service struct {
	run      *invocation.Invocation
	scopes   *scope.Reader
	archives *catalog.Service
	finder   *lookup.Finder
	planner  *plan.Planner
}

// New reads and writes nothing yet.
func New(
	run *invocation.Invocation,
	scopes *scope.Reader,
	archives *catalog.Service,
	finder *lookup.Finder,
	planner *plan.Planner,
) *Service {
	return &Service{run: run, scopes: scopes, archives: archives, finder: finder, planner: planner}
}
