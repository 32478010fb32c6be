package reopen

import (
	"cmp"
	"context"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/invocation"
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
			return nil, invocation.Usage("session", "no process has the --pid %d, so its lease would protect nothing",
				request.PID)
		}
		lease.TieTo(request.PID)
	}
	var restored *Restored
	var err error
	if request.Event == SessionStart {
		restored, err = s.startWarmSession(ctx, lease)
	} else {
		err = s.renewOrLeave(ctx, request.Event, lease, request.Dir == "")
	}
	if err != nil {
		return nil, err
	}
	if request.Event != SessionStart {
		if err := setup.AskForPass(ctx, s.run.Dirs, "session"); err != nil {
			return nil, err
		}
	}
	return &SessionResponse{Dir: lease.Dir, Event: request.Event, ID: lease.ID, Restored: restored}, nil
}

func (s *Service) renewOrLeave(ctx context.Context, event SessionEvent, lease inuse.Lease, everywhere bool) error {
	if event == SessionTouch {
		return s.run.Leases.Renew(lease)
	}
	return s.run.Leases.Leave(ctx, lease, everywhere)
}

func (s *Service) startWarmSession(ctx context.Context, lease inuse.Lease) (*Restored, error) {
	restored, err := s.startSession(ctx, lease, nil)
	if err != nil {
		return nil, err
	}
	s.WarmIfWanted(ctx, string(lease.Dir), nil)
	return restored, s.scopes.RegisterRepository(git.CheckoutOf(string(lease.Dir)))
}

// startSession takes a lease, and makes the worktree of its folder ready, from the given archive if that is not nil.
func (s *Service) startSession(ctx context.Context, lease inuse.Lease, from *archive.Archive) (*Restored, error) {
	restored, err := s.leaseAndRestoreAll(ctx, lease, from)
	if err != nil {
		return nil, err
	}
	return restored, s.makeReady(ctx, worktreeOfSession(lease, restored), restored)
}

func worktreeOfSession(lease inuse.Lease, restored *Restored) string {
	if restored != nil {
		return string(restored.Path)
	}
	return git.CheckoutOf(string(lease.Dir))
}

func (s *Service) leaseAndRestoreAll(ctx context.Context, lease inuse.Lease, from *archive.Archive) (*Restored, error) {
	defer s.run.Observer.Busy("Restoring", string(lease.Dir))()
	restored, err := s.leaseAndReopen(ctx, lease, from, archive.DependenciesNow)
	switch {
	case err != nil:
		return nil, err
	case restored != nil:
		return s.completeRestore(ctx, restored)
	}
	return s.untrimAround(ctx, string(lease.Dir))
}

// leaseAndReopen takes a lease, and then sees to it that the worktree of its folder is there. It returns nil if that
// needed no restore. A removal writes its journal entry before it last reads the leases, so either it sees this lease,
// or we see its entry and wait for its end.
func (s *Service) leaseAndReopen(
	ctx context.Context, lease inuse.Lease, from *archive.Archive, mode archive.DependencyMode,
) (*reclaim.Restored, error) {
	dir := string(lease.Dir)
	if err := s.run.Leases.Renew(lease); err != nil {
		return nil, err
	}
	if err := s.run.Engine.WaitForTransactions(ctx, dir); err != nil {
		return nil, err
	}
	if !reclaim.Vacant(dir) {
		return nil, nil
	}
	if from == nil {
		from = s.archives.ListNear(ctx, dir, s.run.Global(ctx).Settings).ArchiveAround(dir)
	}
	if from == nil {
		return nil, nil
	}
	return s.run.Engine.Reopen(ctx, from, "", mode)
}
