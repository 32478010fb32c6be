package inuse

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/pathname"
)

// Session is an agent's stay in a folder.
type Session struct {
	Agent     string
	ID        string
	Dir       string
	Open      bool
	LastEvent time.Time
}

// Snapshot is who was using what at one moment.
type Snapshot struct {
	// Hidden is not nil in a sandbox, where there may be processes that the snapshot lacks.
	Hidden error
	Leases []Lease // open or closed

	uses     pathIndex[Use]
	monitors pathIndex[Use]
	sessions pathIndex[Session]
	loaded   []loadedSession
}

func newSnapshot(uses []Use, sessions []Session) *Snapshot {
	snapshot := &Snapshot{uses: pathIndex[Use]{}, monitors: pathIndex[Use]{}, sessions: pathIndex[Session]{}}
	for _, use := range uses {
		if use.byGitMonitor {
			snapshot.monitors.add(use.Path, &use)
		} else {
			snapshot.uses.add(use.Path, &use)
		}
	}
	for _, session := range sessions {
		snapshot.sessions.add(session.Dir, &session)
	}
	return snapshot
}

// Processes returns one use for each process that holds or names anything in the folders.
// If a process does both, the use is of something that it holds.
func (s *Snapshot) Processes(dirs ...string) []Use {
	var found []Use
	for _, dir := range dirs {
		for _, use := range s.uses.candidatesIn(dir) {
			earlier := slices.IndexFunc(found, func(other Use) bool { return other.PID == use.PID })
			if earlier >= 0 && !found[earlier].OnlyNamed {
				continue
			}
			if !pathname.Reaches(use.Path, dir) {
				continue
			}
			if earlier >= 0 {
				found[earlier] = *use
			} else {
				found = append(found, *use)
			}
		}
	}
	return found
}

// Sessions returns the open sessions in dir, and the time of the last event of any session there.
func (s *Snapshot) Sessions(dir string) (open []Session, lastEvent time.Time) {
	for _, session := range s.sessions.candidatesIn(dir) {
		if !pathname.Reaches(session.Dir, dir) {
			continue
		}
		if session.Open {
			open = append(open, *session)
		}
		if session.LastEvent.After(lastEvent) {
			lastEvent = session.LastEvent
		}
	}
	return open, lastEvent
}

// pathIndex spares us from comparing each worktree with every open file on the machine. It files an item
// under each name in its path: /a/b/c under "a", "b" and "c". Whatever is inside a worktree has the
// worktree's own name in its path, even if the way there is spelt differently.
type pathIndex[T any] map[string][]*T

func (index pathIndex[T]) add(path string, item *T) {
	for name := range strings.SplitSeq(pathname.FoldName(path), "/") {
		items := index[name]
		alreadyFiled := len(items) > 0 && items[len(items)-1] == item // the name is in the path twice
		if name != "" && !alreadyFiled {
			index[name] = append(items, item)
		}
	}
}

// candidatesIn returns the items that may be in dir. The caller must still compare the paths.
func (index pathIndex[T]) candidatesIn(dir string) []*T {
	return index[pathname.FoldName(filepath.Base(dir))]
}
