package archive

import (
	"slices"
	"time"

	"worktree-care/internal/inuse"
	"worktree-care/internal/text"
)

// Session is an agent's session that was in the worktree. An agent that resumes one may tell only its id.
type Session struct {
	Agent     text.Raw  `toml:"agent"`
	ID        text.Raw  `toml:"session_id"`
	LastEvent time.Time `toml:"last_event"` // zero if the agent does not tell
}

// maxSessionID keeps an agent's ids from filling a manifest.
const maxSessionID = 1024

// sessionsOf lists the worktree's newest sessions, with those of the archive that it came from, which may be nil.
func sessionsOf(r Request, source *Archive) []Session {
	var all []Session
	for _, s := range r.Worktree.Sessions {
		all = append(all, Session{Agent: text.Raw(s.Agent), ID: text.Raw(s.ID), LastEvent: s.LastEvent.UTC()})
	}
	if source != nil && string(source.Path) == r.Worktree.Path {
		all = append(all, source.Sessions...)
	}
	slices.SortStableFunc(all, func(a, b Session) int { return b.LastEvent.Compare(a.LastEvent) })

	var newest []Session
	listed := map[text.Raw]bool{}
	for _, s := range all {
		if !listed[s.ID] && len(s.ID) <= maxSessionID && len(newest) < inuse.MaxResumable {
			listed[s.ID] = true
			newest = append(newest, s)
		}
	}
	return newest
}

func (m Manifest) sessionIDs() []string {
	var ids []string
	for _, s := range m.Sessions {
		ids = append(ids, string(s.ID))
	}
	return ids
}

// LastOfSession returns the newest archive of the worktree that a session was in last, and when that was.
// The archive is nil if none remembers the session.
func (c Catalog) LastOfSession(id text.Raw) (*Archive, time.Time) {
	var last *Archive
	var when time.Time
	for _, a := range c.Archives {
		for _, s := range a.Sessions {
			if s.ID == id && (last == nil || s.LastEvent.After(when)) {
				last = a
				when = s.LastEvent
			}
		}
	}
	if last == nil {
		return nil, when
	}
	return c.ArchiveAround(string(last.Path)), when
}
