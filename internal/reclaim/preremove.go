package reclaim

import (
	"context"
	"time"

	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/step"
)

// CommandTimeout bounds the commands that config names, so that one which hangs does not end all passes.
const CommandTimeout = 30 * time.Minute

func (e *Engine) runPreRemove(ctx context.Context, it Item, mode policy.Mode) (Item, error) {
	if it.Settings.PreRemove == "" || it.Files.Root == nil {
		return it, nil
	}
	// Users' commands are not written to run side by side, and much can happen while one waits its turn.
	var err error
	if !e.preRemove.TryLock() {
		step.Reached("queue")
		e.preRemove.Lock()
		if it, err = e.judgeAgain(ctx, it, mode); err == nil && it.Verdict.Action != policy.Remove {
			err = guardError{it.Verdict.Reason, it.Verdict.Finding}
		}
	}
	if err != nil {
		e.preRemove.Unlock()
		return it, err
	}
	err = proc.Job{
		Name: "worktreeCare.preRemove", Args: proc.Shell(it.Settings.PreRemove), Dir: it.Path,
		Env: it.Environ(), Timeout: CommandTimeout,
	}.Run(ctx)
	e.preRemove.Unlock()
	if err != nil && ctx.Err() == nil {
		return it, guardError{PreRemoveFailed, policy.Finding{Detail: err.Error(), Next: "mend that command, or unset worktreeCare.preRemove"}}
	}
	return e.recheck(ctx, it, mode)
}
