package care

import (
	"context"
	"errors"
	"io"
	"time"

	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
)

// hookPatience bounds how long a hook holds up the command that called it.
const hookPatience = 2 * time.Second

// ArchivedWork is local work that an archive holds for a branch.
type ArchivedWork struct {
	Branch, Summary string
	Command         string // that gets it back
}

// WorktreeAdded serves the hook that runs in a worktree which git has just made. It returns the
// archived work of its branch, or nil.
func (s *Service) WorktreeAdded(ctx context.Context) (*ArchivedWork, error) {
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	dir := pathname.Real(".")
	var work *ArchivedWork
	if a := s.newestArchiveOfBranch(ctx, dir); a != nil && a.Work == policy.Local {
		work = &ArchivedWork{Branch: string(a.Branch), Summary: string(a.Summary), Command: text.Command("restore", a.ID)}
		if !reclaim.Vacant(string(a.Path)) {
			work.Command = reclaim.RestoreBeside(a, dir)
		}
	}
	return work, s.registerRepository(dir)
}

// SessionHookRequest is what an agent's shim passes on.
type SessionHookRequest struct {
	Agent   string // whose settings named the shim
	Event   SessionEvent
	Payload io.Reader
}

// SessionHook takes, renews or ends the leases of an agent's session.
func (s *Service) SessionHook(ctx context.Context, request SessionHookRequest) error {
	leases, err := proc.Bounded(ctx, hookPatience, func(context.Context) ([]inuse.Lease, error) {
		return inuse.ReadPayload(request.Payload, request.Agent)
	})
	problems := []error{err}
	for _, lease := range leases {
		s.setTrigger(string(lease.Agent))
		_, err := s.onSessionEvent(ctx, request.Event, lease, true)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}
