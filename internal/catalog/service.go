// Package catalog finds archives, tells how long each has to live, and expires them.
package catalog

import (
	"worktree-care/internal/invocation"
	"worktree-care/internal/scope"
)

// Observer is told of expiries.
type Observer interface {
	// Expired is for an archive that a pass has deleted or, in a dry run, would.
	Expired(archive Description)
}

// Service knows the folders of archives.
type Service struct {
	run      *invocation.Invocation
	scopes   *scope.Reader
	observer Observer
}

// New reads and writes nothing yet.
func New(run *invocation.Invocation, scopes *scope.Reader, observer Observer) *Service {
	return &Service{run: run, scopes: scopes, observer: observer}
}
