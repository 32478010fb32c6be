// Package managed has the commands of a task's life: new, archive, finish, abandon, recover, and those of review.
package managed

import (
	"worktree-care/internal/care/pass"
	"worktree-care/internal/care/reopen"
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
	passes   *pass.Service
	reopener *reopen.Service
}

// New reads and writes nothing yet.
func New(
	run *invocation.Invocation,
	scopes *scope.Reader,
	archives *catalog.Service,
	finder *lookup.Finder,
	planner *plan.Planner,
	passes *pass.Service,
	reopener *reopen.Service,
) *Service {
	return &Service{
		run:      run,
		scopes:   scopes,
		archives: archives,
		finder:   finder,
		planner:  planner,
		passes:   passes,
		reopener: reopener,
	}
}
