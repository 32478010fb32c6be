package reopen

import (
	"context"
	"errors"
	"io"
	"time"

	"worktree-care/internal/agent"
	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/state"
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
	if a := s.archives.NewestArchiveOfBranch(ctx, dir); a != nil && a.Work == policy.Local {
		work = &ArchivedWork{Branch: string(a.Branch), Summary: string(a.Summary), Command: text.Command("restore", a.ID)}
		if !reclaim.Vacant(string(a.Path)) {
			work.Command = reclaim.RestoreBeside(a, dir)
		}
	}
	return work, s.scopes.RegisterRepository(dir)
}

// SessionHookRequest is what an agent's shim passes on.
type SessionHookRequest struct {
	Agent   string // whose settings named the shim
	Event   SessionEvent
	Payload io.Reader
}

// SessionHook takes, renews or ends the leases of an agent's session.
func (s *Service) SessionHook(ctx context.Context, request SessionHookRequest) error {
	began := time.Now()
	later := followUps{}
	call, err := proc.Bounded(ctx, hookPatience, func(context.Context) (inuse.Call, error) {
		return s.run.Leases.ReadPayload(request.Payload, request.Agent)
	})
	if err != nil {
		return err
	}
	session := call.Leases[0]
	s.run.Log.Trigger = string(session.Agent)
	_ = s.run.Dirs.Called(string(session.Agent)).Set(time.Now()) // only doctor would miss it

	var problems []error
	wait := followUpWait{forAll: began.Add(hookPatience)}
	if request.Event == SessionStart && call.Resumed {
		client, _ := agent.Called(string(session.Agent))
		wait.forDependencies = began.Add(client.ResumePatience)
		resumed, err := s.resume(ctx, session, later)
		problems = append(problems, err)
		call.Leases = append(call.Leases, resumed...) // last, since the newest lease tells where the session is
	}
	for _, lease := range call.Leases {
		if request.Event != SessionStart {
			problems = append(problems, s.renewOrLeave(ctx, request.Event, lease, true))
			continue
		}
		err := s.startInHook(ctx, lease, nil, later)
		if err == nil {
			err = s.scopes.RegisterRepository(git.CheckoutOf(string(lease.Dir)))
		}
		s.logFailedStart(ctx, lease, err)
		problems = append(problems, err)
	}
	problems = append(problems, s.followUp(ctx, string(session.Agent), later, wait))
	return errors.Join(problems...)
}

// startInHook is startSession for a hook, which an agent gives only seconds. It leaves all but the worktree for later.
func (s *Service) startInHook(ctx context.Context, lease inuse.Lease, from *archive.Archive, later followUps) error {
	reopened, err := s.leaseAndReopen(ctx, lease, from, archive.DependenciesLater)
	if err != nil {
		return err
	}
	restored := restoredOf(reopened)
	path := worktreeOfSession(lease, restored)
	later[path] = later[path] || restored.isWorktree()
	return nil
}

// logFailedStart logs the error, if there is one, since nobody sees what a shim prints.
func (s *Service) logFailedStart(ctx context.Context, lease inuse.Lease, err error) {
	if err == nil {
		return
	}
	s.run.Log.Write(ctx, state.Event{
		Action: state.Failure,
		Path:   &lease.Dir,
		Reason: fault.From(err).Code,
		Detail: text.Raw("it could not be made ready for a session: " + err.Error()),
	})
}
