// Package scope finds the repositories that a command covers.
package scope

import "worktree-care/internal/invocation"

// Reader finds scopes.
type Reader struct {
	run *invocation.Invocation
}

// NewReader reads and writes nothing yet.
func NewReader(run *invocation.Invocation) *Reader {
	return &Reader{run: run}
}
