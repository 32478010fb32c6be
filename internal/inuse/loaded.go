package inuse

import (
	"slices"

	"worktree-care/internal/agent"
)

// loadedSession is a session that an agent's process has open, as a file that it holds shows.
type loadedSession struct {
	agent.Session
	by agent.Agent
}

// heldForAgents lists the open files by which agents may show their sessions.
func heldForAgents(processes []process) []agent.Held {
	var held []agent.Held
	for _, p := range processes {
		for _, path := range p.held {
			if agent.MayTellOfSessions(path) {
				held = append(held, agent.Held{Path: path, Program: p.name})
			}
		}
	}
	return held
}

func loadedSessions(held []agent.Held) []loadedSession {
	var loaded []loadedSession
	for _, a := range agent.All() {
		for _, session := range a.LoadedSessions(held) {
			loaded = append(loaded, loadedSession{Session: session, by: a})
		}
	}
	return loaded
}

// OpenSessions returns the open sessions of one worktree. The first folder is its own, and its admin folder,
// where an agent may have written whose it is, should be among the others.
func (s *Snapshot) OpenSessions(dirs ...string) []Session {
	open, _ := s.Sessions(dirs[0])
	for _, loaded := range s.loaded {
		listed := slices.ContainsFunc(open, func(other Session) bool { return other.ID == loaded.ID })
		isOwner := func(admin string) bool { return loaded.by.Owns(loaded.ID, admin) }
		if !listed && slices.ContainsFunc(dirs[1:], isOwner) {
			open = append(open, Session{Agent: loaded.by.Title, ID: loaded.ID, Dir: dirs[0], Open: true})
		}
	}
	return open
}
