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

func (e *Engine) runPreRemove(ctx context.Context, it Item, mode policy.Mode) (Item, error) {
	if it.Settings.PreRemove == "" || it.Files.Root == nil {
		return it, nil
	}
	it, err := e.preRemoveInTurn(ctx, it, mode)
	if err != nil {
		return it, err
	}
	return e.recheck(ctx, it, mode)
}

// preRemoveInTurn runs one command at a time, since users' commands are not written to run side by side.
func (e *Engine) preRemoveInTurn(ctx context.Context, it Item, mode policy.Mode) (_ Item, err error) {
	queued := !e.preRemove.TryLock()
	if queued {
		failpoint.Reached("queue")
		e.preRemove.Lock()
	}
	defer e.preRemove.Unlock()
	if queued { // much can happen meanwhile
		if it, err = e.judgeAgain(ctx, it, mode); err != nil {
			return it, err
		}
		if it.Verdict.Action != policy.Remove {
			return it, guardError{it.Verdict.Reason, it.Verdict.Finding}
		}
	}
	err = proc.Job{
		Name: "worktreeCare.preRemove", Args: proc.Shell(it.Settings.PreRemove), Dir: it.Path,
		Env: it.Environ(), Timeout: CommandTimeout,
	}.Run(ctx)
	if err != nil && ctx.Err() == nil {
		return it, guardError{PreRemoveFailed, policy.Finding{Detail: err.Error(), Next: "mend that command, or unset worktreeCare.preRemove"}}
	}
	return it, nil
}
