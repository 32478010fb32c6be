// Package machine has the commands that set a machine up and check it: install, uninstall and doctor.
package machine

import (
	"worktree-care/internal/care/pass"
	"worktree-care/internal/catalog"
	"worktree-care/internal/invocation"
	"worktree-care/internal/plan"
	"worktree-care/internal/scope"
)

// Service has a method for each command.
type Service struct {
	run      *invocation.Invocation
	scopes   *scope.Reader
	archives *catalog.Service
	planner  *plan.Planner
	passes   *pass.Service
}

// New reads and writes nothing yet.
func New(
	run *invocation.Invocation,
	scopes *scope.Reader,
	archives *catalog.Service,
	planner *plan.Planner,
	passes *pass.Service,
) *Service {
	return &Service{run: run, scopes: scopes, archives: archives, planner: planner, passes: passes}
}
