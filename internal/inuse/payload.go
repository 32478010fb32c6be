package inuse

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/agent"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/text"
)

// Call is what an agent tells us through its shim.
type Call struct {
	Leases  []Lease // one for each of the session's folders, and at least one
	Resumed bool    // the session ran before, perhaps in other folders
}

// ReadPayload reads what the named agent's shim was given.
func (s Leases) ReadPayload(r io.Reader, agentName string) (Call, error) {
	payload, err := agent.ParsePayload(r, agentName, nearestAncestors())
	if err != nil {
		return Call{}, err
	}
	lease := Lease{ID: text.Raw(payload.SessionID), Agent: text.Raw(payload.Agent)}
	if payload.Subagent != "" {
		lease.Parent = lease.ID
		lease.ID += text.Raw("/" + payload.Subagent)
	}
	var leases []Lease
	for _, dir := range slices.Compact(payload.Dirs) {
		if filepath.IsAbs(dir) {
			lease.Dir = text.Raw(pathname.Real(dir))
			leases = append(leases, s.tiedTo(lease, payload.PID))
		}
	}
	if payload.SessionID == "" || len(leases) == 0 {
		return Call{}, errors.New("the payload names no session or no folder")
	}
	return Call{Leases: leases, Resumed: payload.Resumed}, nil
}

// tiedTo ties a lease to a live process, or to one that it was tied to before: a hook may outlast its client.
// Any other pid may be from a sandbox, and not ours.
func (s Leases) tiedTo(lease Lease, pid int) Lease {
	if proc.Alive(pid) {
		lease.TieTo(pid)
		return lease
	}
	if stored, err := s.Get(lease); err == nil && stored.PID == pid {
		lease.PID = stored.PID
		lease.Start = stored.Start
	}
	return lease
}

// nearestAncestors lists enough of the processes above us to reach an agent from its shim.
func nearestAncestors() []agent.Ancestor {
	const enough = 5
	var ancestors []agent.Ancestor
	for pid := os.Getppid(); pid > 0 && len(ancestors) < enough; pid = proc.ParentOf(pid) {
		ancestors = append(ancestors, agent.Ancestor{PID: pid, Args: argumentsOf(pid)})
	}
	return ancestors
}
