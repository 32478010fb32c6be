package inuse

import (
	"strings"
	"time"

	"worktree-care/internal/agent"
	"worktree-care/internal/git"
	"worktree-care/internal/proc"
	"worktree-care/internal/text"
)

// LeaseTerm is how long after its last event a lease with no process lasts. An end event may never come.
const LeaseTerm = 24 * time.Hour

// Lease is a session's claim on a folder. Once closed, it still tells when the folder was last used.
type Lease struct {
	ID        text.Raw  `toml:"id"`
	Parent    text.Raw  `toml:"parent,omitempty"` // for a subagent, the id of its session
	Agent     text.Raw  `toml:"agent"`
	Dir       text.Raw  `toml:"dir"`
	PID       int       `toml:"pid"`   // the process that holds it; 0 for none
	Start     string    `toml:"start"` // when that process started, since pids are reused
	LastEvent time.Time `toml:"last_event"`
	Ended     bool      `toml:"ended"`
	Exclusive bool      `toml:"exclusive"`
	Scratch   text.Raw  `toml:"scratch"` // a folder that is deleted after the lease has closed
}

// TieTo makes the lease last as long as a process.
func (l *Lease) TieTo(pid int) {
	l.PID = pid
	l.Start, _ = proc.StartOf(pid) // "" if it cannot be read
}

// Open reports whether the lease still protects its folder.
func (l Lease) Open() bool {
	return !l.Ended && l.holderRemains() && !l.wasLeftIdle()
}

// wasLeftIdle is true once the term is over, for an agent whose process would hold the folder for good.
func (l Lease) wasLeftIdle() bool {
	a, _ := agent.Called(string(l.Agent))
	return a.NeverEndsSessions && time.Since(l.LastEvent) >= LeaseTerm
}

// WasTiedTo reports whether an agent's session took the lease for the process that holds a git lock.
func (l Lease) WasTiedTo(holder agent.LockHolder) bool {
	if _, isAgent := agent.Called(string(l.Agent)); !isAgent || l.PID != holder.PID {
		return false
	}
	// Only on Linux do we spell the start as agents do, after the id of the boot.
	_, start, canCompare := strings.Cut(l.Start, "/")
	return !canCompare || holder.Start == "" || holder.Start == start
}

// vouchesForLock reports whether the lease's worktree is locked for the lease's process. Such a lease must be
// kept, since nothing else shows that the lock ends with that process.
func (l Lease) vouchesForLock() bool {
	admin, _ := git.DirOf(git.CheckoutOf(string(l.Dir)))
	if admin == "" {
		return false
	}
	reason, _ := git.Worktree{Admin: admin}.LockReason()
	holder, byAgent := agent.HolderOfLock(reason)
	return byAgent && l.WasTiedTo(holder)
}

// holderRemains reports whether the lease's process lives or, if it has none, whether its term still runs.
func (l Lease) holderRemains() bool {
	if l.PID == 0 {
		return time.Since(l.LastEvent) < LeaseTerm
	}
	start, _ := proc.StartOf(l.PID)
	pidWasReused := start != "" && start != l.Start
	return proc.Alive(l.PID) && !pidWasReused
}

// HeldByAnother reports whether the lease is tied to a live process that this command does not run under.
func (l Lease) HeldByAnother() bool {
	return l.PID != 0 && l.Open() && !proc.IsAncestorOrSelf(l.PID)
}

func (l Lease) session() Session {
	return Session{
		Agent:     string(l.Agent),
		ID:        string(l.ID),
		Dir:       string(l.Dir),
		Open:      l.Open(),
		LastEvent: l.LastEvent,
	}
}
