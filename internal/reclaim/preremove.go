package reclaim

import (
	"context"
	"time"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
)

// CommandTimeout bounds the commands that config names, so that one which hangs does not end all passes.
const CommandTimeout = 30 * time.Minute

// runPreRemove returns the worktree as the command has left it, or a guardError if it may no longer go.
func (e *Engine) runPreRemove(ctx context.Context, a Assessment) (Assessment, error) {
	if a.Worktree.Settings.PreRemove == "" || a.Verdict.Forgets() || a.Worktree.IsStray() {
		return a, nil
	}
	a, err := e.runPreRemoveInTurn(ctx, a)
	if err != nil {
		return a, err
	}
	return e.reassessAfterOwnChange(ctx, a)
}

// runPreRemoveInTurn runs one command at a time, since users' commands are not written to run side by side.
func (e *Engine) runPreRemoveInTurn(ctx context.Context, a Assessment) (Assessment, error) {
	queued := !e.preRemoveTurn.TryLock()
	if queued {
		failpoint.Reached("queue")
		e.preRemoveTurn.Lock()
	}
	defer e.preRemoveTurn.Unlock()
	if queued { // much can have happened meanwhile
		var err error
		a, err = e.reassess(ctx, a)
		if err != nil {
			return a, err
		}
		if a.Verdict.Action != policy.Remove {
			return a, guardError{policy.KeepBecause(a.Verdict.Reason, a.Verdict.Finding)}
		}
	}
	job := proc.Job{
		Name:    "worktreeCare.preRemove",
		Args:    proc.Shell(a.Worktree.Settings.PreRemove),
		Dir:     a.Worktree.Path,
		Env:     a.Worktree.Environ(),
		Timeout: CommandTimeout,
	}
	if err := job.Run(ctx); err != nil && ctx.Err() == nil {
		finding := policy.Finding{Detail: err.Error(), Next: "mend that command, or unset worktreeCare.preRemove"}
		return a, guardError{policy.KeepBecause(policy.PreRemoveFailed, finding)}
	}
	return a, nil
}
