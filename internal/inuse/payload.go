package inuse

import (
	"errors"
	"io"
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
func ReadPayload(r io.Reader, agentName string) (Call, error) {
	payload, err := agent.ParsePayload(r, agentName)
	if err != nil {
		return Call{}, err
	}
	lease := Lease{ID: text.Raw(payload.SessionID), Agent: text.Raw(payload.Agent)}
	if payload.Subagent != "" {
		lease.Parent = lease.ID
		lease.ID += text.Raw("/" + payload.Subagent)
	}
	if proc.Alive(payload.PID) { // in a sandbox, the agent's pids may not be ours
		lease.TieTo(payload.PID)
	}
	var leases []Lease
	for _, dir := range slices.Compact(payload.Dirs) {
		if filepath.IsAbs(dir) {
			lease.Dir = text.Raw(pathname.Real(dir))
			leases = append(leases, lease)
		}
	}
	if payload.SessionID == "" || len(leases) == 0 {
		return Call{}, errors.New("the payload names no session or no folder")
	}
	return Call{Leases: leases, Resumed: payload.Resumed}, nil
}
