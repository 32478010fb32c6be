package agent

import "path/filepath"

// Held is a lock file or a socket that a process has open. We only look at who holds a lock: trying
// to take it could make its owner fail.
type Held struct {
	Path    string
	Program string // the process's name
}

// MayTellOfSessions reports whether an open file is of a kind that Held is for.
func MayTellOfSessions(path string) bool {
	extension := filepath.Ext(path)
	return extension == ".lock" || extension == ".sock"
}

// LoadedSessions returns the sessions that the agent's processes have open. One may name no folder.
func (a Agent) LoadedSessions(held []Held) []Session {
	if a.loadedSessions == nil {
		return nil
	}
	return a.loadedSessions(held)
}

// Owns reports whether the agent made the worktree with that admin folder for the session.
func (a Agent) Owns(sessionID, admin string) bool {
	return a.ownerOf != nil && a.ownerOf(admin) == sessionID
}
