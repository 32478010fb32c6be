package inuse

import (
	"slices"
	"time"

	"worktree-care/internal/agent"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
)

// MaxResumable is how many of a worktree's sessions are remembered, so that it can be restored when one is resumed.
const MaxResumable = 32

// Resumable returns the agents' sessions, open or closed, that were in dir at or after a time.
// Each has its agent's name, never its title.
func (s *Snapshot) Resumable(dir string, since time.Time) []Session {
	var found []Session
	for _, session := range s.sessions.candidatesIn(dir) {
		a, isAgent := agent.Called(session.Agent)
		tooOld := !session.LastEvent.IsZero() && session.LastEvent.Before(since)
		if isAgent && !tooOld && pathname.Reaches(session.Dir, dir) {
			named := *session
			named.Agent = a.Name
			found = append(found, named)
		}
	}
	return found
}

// LastInWorktree returns the session's newest lease on a linked worktree, or on a folder that may have been in one.
func (s Leases) LastInWorktree(session Lease, isGone func(dir string) bool) (Lease, bool) {
	leases, _ := s.List() // those that can be read will do
	slices.SortFunc(leases, newestFirst)
	for _, lease := range leases {
		if lease.ID == session.ID && (lease.inLinkedWorktree() || isGone(string(lease.Dir))) {
			return lease, true
		}
	}
	return Lease{}, false
}

func (l Lease) inLinkedWorktree() bool {
	admin, _ := git.DirOf(git.CheckoutOf(string(l.Dir)))
	return admin != ""
}

// closedToKeep is how many closed leases its folder keeps, if this one is to be among them.
func (l Lease) closedToKeep() int {
	if _, isAgent := agent.Called(string(l.Agent)); isAgent && l.inLinkedWorktree() {
		return MaxResumable
	}
	return 1
}
