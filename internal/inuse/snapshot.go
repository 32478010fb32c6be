// Package inuse finds out who is using a folder: processes, and the sessions of coding agents.
package inuse

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
)

// Session is an agent's stay in a folder.
type Session struct {
	Agent, ID string
	Dir       string
	Open      bool
	LastEvent time.Time
}

// Snapshot is who was using what at one moment.
type Snapshot struct {
	// Hidden is not nil in a sandbox, where there may be processes that the snapshot lacks.
	Hidden error

	uses     byFolderName[Use]
	sessions byFolderName[Session]
}

// byFolderName files each item under the name of every folder in its path. A worktree is then compared
// only with the few that can be in it, however they spell the way there.
type byFolderName[T any] map[string][]*T

func (index byFolderName[T]) add(path string, item *T) {
	for name := range strings.SplitSeq(pathname.FoldName(path), "/") {
		if items := index[name]; name != "" && (len(items) == 0 || items[len(items)-1] != item) {
			index[name] = append(items, item)
		}
	}
}

func (index byFolderName[T]) near(dir string) []*T {
	return index[pathname.FoldName(filepath.Base(dir))]
}

// Probe says where to look.
type Probe struct {
	Dirs       state.Dirs
	StateHomes []string // more registry folders
	Timeout    time.Duration
}

// Unknown is the code of the error for a probe that failed, after which nothing can be called unused.
const Unknown = "in-use-unknown"

// Take looks at every process that we may see, every registry and every lease.
func (p Probe) Take(ctx context.Context) (*Snapshot, error) {
	s, err := proc.Bounded(ctx, p.Timeout, p.take)
	if err != nil && ctx.Err() == nil && !fault.Is(err, Unknown) {
		err = fault.Failed(Unknown, "cannot tell what is in use: %w", err).Next("nothing is removed until that works")
	}
	return s, err
}

func (p Probe) take(ctx context.Context) (*Snapshot, error) {
	processes, err := listProcesses(ctx, p.Timeout)
	if err != nil {
		return nil, err
	}
	registered, err := p.registeredSessions(ctx)
	if err != nil {
		return nil, err
	}
	leased, err := Leases{p.Dirs}.sessions()
	if err != nil {
		return nil, err
	}

	s := &Snapshot{Hidden: Hidden(p.Dirs), uses: byFolderName[Use]{}, sessions: byFolderName[Session]{}}
	for _, use := range usesOf(processes) {
		s.uses.add(use.Path, &use)
	}
	for _, session := range slices.Concat(registered, leased) {
		s.sessions.add(session.Dir, &session)
	}
	return s, nil
}

// Processes returns one use for each process that holds or names anything in the folders.
func (s *Snapshot) Processes(dirs ...string) []Use {
	var found []Use
	for _, dir := range dirs {
		for _, use := range s.uses.near(dir) {
			i := slices.IndexFunc(found, func(other Use) bool { return other.PID == use.PID })
			switch {
			case i >= 0 && !found[i].OnlyNamed:
			case !pathname.Reaches(use.Path, dir):
			case i >= 0:
				found[i] = *use
			default:
				found = append(found, *use)
			}
		}
	}
	return found
}

// Sessions returns the open sessions in dir, and the time of the last event of any session there.
func (s *Snapshot) Sessions(dir string) (open []Session, lastEvent time.Time) {
	for _, session := range s.sessions.near(dir) {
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
