package care

import (
	"cmp"
	"context"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/text"
)

// SessionEvent is a moment in a session's life.
type SessionEvent string

// The events.
const (
	SessionStart SessionEvent = "start"
	SessionTouch SessionEvent = "touch"
	SessionEnd   SessionEvent = "end"
)

// SessionEvents lists them.
var SessionEvents = []SessionEvent{SessionStart, SessionTouch, SessionEnd}

// SessionRequest is how any tool holds a lease.
type SessionRequest struct {
	Event SessionEvent
	ID    string
	Dir   string // "" for the current folder, and at the end for every folder of the session
	PID   int    // 0 for none
}

// SessionResponse repeats the request, with what had to be restored.
type SessionResponse struct {
	Dir      text.Raw     `json:"cwd"`
	Event    SessionEvent `json:"event"`
	ID       text.Raw     `json:"id"`
	Restored *Restored    `json:"restored"`
}

// Session takes, renews or ends a lease. The last two ask for a pass.
func (s *Service) Session(ctx context.Context, request SessionRequest) (*SessionResponse, error) {
	lease := inuse.Lease{ID: text.Raw(request.ID), Agent: "tool", Dir: text.Raw(pathname.Real(cmp.Or(request.Dir, ".")))}
	if request.PID != 0 {
		if request.Event != SessionEnd && !proc.Alive(request.PID) {
			return nil, usage("session", "no process has the --pid %d, so its lease would protect nothing", request.PID)
		}
		lease.TieTo(request.PID)
	}
	restored, err := s.onSessionEvent(ctx, request.Event, lease, request.Dir == "")
	if err != nil {
		return nil, err
	}
	if request.Event != SessionStart {
		if err := setup.AskForPass(ctx, s.dirs, "session"); err != nil {
			return nil, err
		}
	}
	return &SessionResponse{Dir: lease.Dir, Event: request.Event, ID: lease.ID, Restored: restored}, nil
}

func (s *Service) onSessionEvent(
	ctx context.Context,
	event SessionEvent,
	lease inuse.Lease,
	everywhere bool,
) (*Restored, error) {
	switch event {
	case SessionStart:
		restored, err := s.startSession(ctx, lease, nil)
		if err != nil {
			return nil, err
		}
		if s.followUps == nil { // a hook leaves that to its follow-up
			s.warmIfWanted(ctx, string(lease.Dir), nil)
		}
		return restored, s.registerRepository(git.CheckoutOf(string(lease.Dir)))
	case SessionTouch:
		return nil, s.leases.Renew(lease)
	default:
		return nil, s.leases.Leave(ctx, lease, everywhere)
	}
}

// startSession takes a lease, and then sees to it that the worktree of its folder is there, from the
// given archive if that is not nil. A removal writes its journal entry before it last reads the
// leases, so either it sees this lease, or we see its entry and wait for its end.
func (s *Service) startSession(ctx context.Context, lease inuse.Lease, from *archive.Archive) (*Restored, error) {
	restored, err := s.leaseAndReopen(ctx, lease, from)
	if err != nil {
		return nil, err
	}
	path := git.CheckoutOf(string(lease.Dir))
	if restored != nil {
		path = string(restored.Path)
	}
	if s.followUps != nil {
		s.followUps[path] = s.followUps[path] || restored.isWorktree()
		return restored, nil
	}
	return restored, s.makeReady(ctx, path, restored)
}

func (s *Service) leaseAndReopen(ctx context.Context, lease inuse.Lease, from *archive.Archive) (*Restored, error) {
	dir := string(lease.Dir)
	defer s.observer.Busy("Restoring", dir)()
	if err := s.leases.Renew(lease); err != nil {
		return nil, err
	}
	if err := s.engine.AwaitWorkAround(ctx, dir); err != nil {
		return nil, err
	}
	if !reclaim.Vacant(dir) {
		from = nil
	} else if from == nil {
		from = s.catalog(ctx, dir, s.globalConfig(ctx).settings).Holding(dir)
	}
	return s.reopen(ctx, dir, from)
}

// reopen brings back the archive's worktree, if one is given, and what trims took from the worktree that dir is in.
// A hook leaves all dependency folders to its follow-up.
func (s *Service) reopen(ctx context.Context, dir string, from *archive.Archive) (*Restored, error) {
	inHook := s.followUps != nil
	if from != nil {
		mode := archive.DependenciesNow
		if inHook {
			mode = archive.DependenciesLater
		}
		restored, err := s.engine.Reopen(ctx, from, "", mode)
		switch {
		case err != nil || inHook:
			return restoredOf(restored), err
		case restored != nil:
			return s.completeRestore(ctx, restored)
		}
	}
	if inHook {
		return nil, nil
	}
	return s.untrimAround(ctx, dir)
}
