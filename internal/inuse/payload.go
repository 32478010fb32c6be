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

// ReadPayload turns what the named agent's shim was given into a lease for each of the session's folders.
func ReadPayload(r io.Reader, agentName string) ([]Lease, error) {
	payload, err := agent.ParsePayload(r, agentName)
	if err != nil {
		return nil, err
	}
	lease := Lease{ID: text.Raw(payload.SessionID), Agent: text.Raw(payload.Agent)}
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
		return nil, errors.New("the payload names no session or no folder")
	}
	return leases, nil
}
