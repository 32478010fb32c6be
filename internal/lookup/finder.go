// Package lookup finds the worktree, the record or the stray that a name means.
package lookup

import (
	"worktree-care/internal/catalog"
	"worktree-care/internal/invocation"
	"worktree-care/internal/scope"
)

// Finder resolves names within a scope.
type Finder struct {
	run      *invocation.Invocation
	scopes   *scope.Reader
	archives *catalog.Service
}

// NewFinder reads and writes nothing yet.
func NewFinder(run *invocation.Invocation, scopes *scope.Reader, archives *catalog.Service) *Finder {
	return &Finder{run: run, scopes: scopes, archives: archives}
}
