package reclaim

import (
	"context"
	"errors"

	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
)

// WithStop assesses the same facts for a user who has, or has not, asked to end the processes there.
func (a Assessment) WithStop(asked bool) Assessment {
	facts := a.Worktree.Facts
	if facts.StopAsked == asked {
		return a
	}
	facts.StopAsked = asked
	a.Worktree = a.Worktree.WithFacts(facts)
	return a.Under(a.Mode, a.Pressure)
}

// ToStop returns the processes that acting on the verdict would end.
func (a Assessment) ToStop() []policy.Holder {
	if a.Verdict.Action != policy.Remove {
		return nil
	}
	return policy.ToStop(a.Mode, a.Worktree.Facts)
}

// stopHolders serves `remove --stop`, after every other guard. It returns the worktree as the processes have
// left it, and those that got the signal. A guardError says that the worktree may no longer go.
func (e *Engine) stopHolders(ctx context.Context, a Assessment) (Assessment, []policy.Holder, error) {
	if len(a.ToStop()) == 0 {
		return a, nil, nil
	}
	// The inspection is as old as its walk, and by now a pid could be another process's.
	w := a.Worktree
	users, err := inventory.Scanner{Dirs: e.dirs}.Probe(w.Repo).Take(ctx)
	if err != nil {
		return a, nil, err
	}
	now := policy.Facts{Findings: inventory.UseFindings(users, w.Folders()...), StopAsked: true}
	if verdict, blocked := policy.Blocker(policy.Removing, a.Mode, now); blocked {
		return a, nil, guardError{verdict}
	}
	var signalled []policy.Holder
	for _, holder := range policy.ToStop(a.Mode, now) {
		if proc.Terminate(holder.PID) {
			signalled = append(signalled, holder)
		}
	}
	var pids []int
	for _, use := range users.Processes(w.Folders()...) {
		pids = append(pids, use.PID)
	}
	proc.AwaitEnd(ctx, pids)

	facts := w.Facts
	facts.StopAsked = false // there is no second signal
	a.Worktree = w.WithFacts(facts)
	a, err = e.reassessAfterOwnChange(ctx, a)
	if guard, is := errors.AsType[guardError](err); is && guard.verdict.Reason == policy.Process {
		guard.verdict.Next = "SIGTERM was not enough; end those processes yourself, and run the command again"
		err = guard
	}
	return a, signalled, err
}

// stopMonitors ends git's fsmonitor daemons in a worktree that is about to go. Git starts one whenever it needs one.
// It sends a signal, since the git on our PATH may be too old to know the daemon that another has started.
func (e *Engine) stopMonitors(ctx context.Context, w *inventory.Worktree) error {
	if !w.Monitored {
		return nil
	}
	users, err := inventory.Scanner{Dirs: e.dirs}.Probe(w.Repo).Take(ctx)
	if err != nil {
		return err
	}
	var signalled []int
	for _, pid := range users.Monitors(w.Folders()...) {
		if proc.IsOurUsers(pid) && proc.Terminate(pid) {
			signalled = append(signalled, pid)
		}
	}
	proc.AwaitEnd(ctx, signalled)
	return nil
}
