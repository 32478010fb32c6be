// Package inuse finds out who is using a folder: processes, and the sessions of coding agents.
// It learns of a session from the agent's own registry, or from a lease that the agent's shim took.
package inuse

import (
	"context"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

// Probe says where to look.
type Probe struct {
	Dirs       state.Dirs
	StateHomes []string // more folders that may hold any agent's registry
	Timeout    time.Duration
}

// Unknown is the code of the error for a probe that failed, after which nothing can be called unused.
const Unknown = "in-use-unknown"

// Take looks at every process that we may see, every registry and every lease.
func (p Probe) Take(ctx context.Context) (*Snapshot, error) {
	snapshot, err := proc.Bounded(ctx, p.Timeout, p.gather)
	if err != nil && ctx.Err() == nil && !fault.Is(err, Unknown) {
		err = fault.Failed(Unknown, "cannot tell what is in use: %w", err).Next("nothing is removed until that works")
	}
	return snapshot, err
}

func (p Probe) gather(ctx context.Context) (*Snapshot, error) {
	processes, err := listProcesses(ctx, p.Timeout)
	if err != nil {
		return nil, err
	}
	held := heldForAgents(processes)
	sessions, err := p.registeredSessions(ctx, held)
	if err != nil {
		return nil, err
	}
	leases, err := Leases{Dirs: p.Dirs}.List()
	if err != nil {
		return nil, err
	}
	for _, lease := range leases {
		sessions = append(sessions, lease.session())
	}
	loaded := loadedSessions(held)
	for _, session := range loaded {
		sessions = append(sessions, sessionPerFolder(session.by.Title, session.Session)...)
	}
	snapshot := newSnapshot(usesOf(processes), sessions)
	snapshot.loaded = loaded
	snapshot.Leases = leases
	snapshot.Hidden = Hidden(p.Dirs)
	return snapshot, nil
}
