// Package inuse finds out who is using a folder: processes, and the sessions of coding agents.
package inuse

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/proc"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Use is a process's hold on a path.
type Use struct {
	Path string
	PID  int
	PPID int
	Name string
}

// Session is an agent's stay in a folder.
type Session struct {
	Agent, ID string
	Dir       string
	Open      bool
	LastEvent time.Time
}

// Snapshot is who was using what at one moment.
type Snapshot struct {
	uses     []Use // by path
	sessions []Session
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
	s, err := proc.Bounded(ctx, p.Timeout, func(ctx context.Context) (s *Snapshot, err error) {
		s = new(Snapshot)
		if s.uses, err = openPaths(ctx, p.Timeout); err != nil {
			return nil, err
		}
		if s.sessions, err = p.sessions(ctx); err != nil {
			return nil, err
		}
		leased, err := Leases{p.Dirs}.sessions()
		s.sessions = append(s.sessions, leased...)
		return s, err
	})
	if err != nil {
		if ctx.Err() == nil && !fault.Is(err, Unknown) {
			err = fault.Failed(Unknown, "cannot tell what is in use: %w", err).Next("nothing is removed until that works")
		}
		return nil, err
	}
	// This process, its helpers and the git that started it are no sign of life.
	s.uses = slices.DeleteFunc(s.uses, func(u Use) bool {
		return u.PID == os.Getpid() || u.PPID == os.Getpid() || (u.PID == os.Getppid() && u.Name == "git")
	})
	slices.SortStableFunc(s.uses, func(a, b Use) int { return strings.Compare(a.Path, b.Path) })
	return s, nil
}

// Processes returns one use for each process that holds anything in the folders.
func (s *Snapshot) Processes(dirs ...string) (found []Use) {
	for _, dir := range dirs {
		i, _ := slices.BinarySearchFunc(s.uses, dir, func(u Use, dir string) int { return strings.Compare(u.Path, dir) })
		for ; i < len(s.uses) && strings.HasPrefix(s.uses[i].Path, dir); i++ {
			if u := s.uses[i]; text.Within(u.Path, dir) && !slices.ContainsFunc(found, func(f Use) bool { return f.PID == u.PID }) {
				found = append(found, u)
			}
		}
	}
	return found
}

// Sessions returns the open sessions in dir, and the time of the last event of any session there.
func (s *Snapshot) Sessions(dir string) (open []Session, lastEvent time.Time) {
	for _, session := range s.sessions {
		if !text.Within(session.Dir, dir) {
			continue
		}
		if session.Open {
			open = append(open, session)
		}
		if session.LastEvent.After(lastEvent) {
			lastEvent = session.LastEvent
		}
	}
	return open, lastEvent
}

func (u Use) String() string { return fmt.Sprintf("%s (pid %d)", u.Name, u.PID) }
