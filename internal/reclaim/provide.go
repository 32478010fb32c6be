package reclaim

import (
	"cmp"
	"context"
	"os"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Provide makes the worktree of a new record ready, or takes on the existing one. From is the checkout that we are in.
func (e *Engine) Provide(ctx context.Context, repo *inventory.Repository, from git.Client, r task.Record, existing git.Worktree) error {
	if !r.Owned {
		err := task.Store{GitDir: repo.GitDir}.Put(r)
		if err == nil && r.Mode != task.Shared {
			err = task.WriteRecordID(existing, r.ID)
		}
		return err
	}
	linked, err := e.create(ctx, repo, from, r, true)
	if err != nil {
		return err
	}
	if from.WorkTree != "" {
		_, err = task.CopyIncluded(ctx, from, linked.Path)
	}
	if script := repo.Settings.PostCreate; err == nil && script != "" {
		w := inventory.Worktree{Worktree: linked, Repo: repo, Head: git.Head{Branch: string(r.Branch)}}
		var code int
		code, err = proc.ForegroundCommand{Args: proc.Shell(script), Dir: linked.Path, Env: append(w.Environ(), "WORKTREE_CARE_ID="+r.ID), Stdout: os.Stderr}.Run()
		if code != 0 {
			err = cmp.Or(err, error(&proc.ExitError{Name: "worktreeCare.postCreate", Code: code}))
		}
	}
	if err != nil {
		e.AfterCommand(context.WithoutCancel(ctx), repo, r, 1)
		return fault.Failed("post-create", "%s was made, but is not ready: %w", text.Tilde(linked.Path), err).
			Next("mend it there, or remove it: %s", text.Command("remove", "--force", r.ID))
	}
	return nil
}

// AfterCommand marks the task failed if its command did. The record of a shared checkout with no task has served its turn.
func (e *Engine) AfterCommand(ctx context.Context, repo *inventory.Repository, r task.Record, code int) {
	var err error
	switch store := (task.Store{GitDir: repo.GitDir}); {
	case r.Mode == task.Shared && !r.HasTask():
		err = store.Delete(r.ID)
	case code != 0 && r.HasTask() && store.Get(r.ID) != nil:
		err = store.Update(ctx, e.Dirs, r.ID, func(r *task.Record) {
			if r.TaskState != policy.TaskCancelled {
				r.SetTaskState(policy.TaskFailed, false)
			}
		})
	}
	if err != nil {
		e.Warn(err)
	}
}
