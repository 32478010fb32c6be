package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/policy"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) abandon() *cli.Command {
	return &cli.Command{
		Name: "abandon", ArgsUsage: "WORKTREE", Usage: "Archive a worktree, release its lease and cancel its task",
		Description: "The checkout stays until worktreeCare.keepDoneTask is over.",
		UsageText:   `abandon fix-login # give it up, and keep a copy`,
		Flags:       []cli.Flag{allFlag(), forceFlag("take data over the archive limit, if the disk has room")},
		Action: a.acting(arity{1, 1}, func(c *cli.Context) error {
			it, err := a.managedItem(c)
			if err != nil {
				return err
			}
			if it.Record.Err != nil || it.Admin == "" {
				return fault.Refused(string(it.Record.State), "%s has no worktree and record to archive: %s", it.Record.ID, it.Verdict.Detail).Next("%s", it.Verdict.Next)
			}
			made, err := a.engine.Archive(c.Context, it.Repo, it.Worktree.Worktree, c.Bool("force"))
			if err == nil {
				err = a.engine.Update(c.Context, it, func(r *task.Record) { r.SetTaskState(policy.TaskCancelled, false) })
			}
			if err != nil {
				return err
			}
			return a.report(map[string]any{"id": it.Record.ID, "path": text.Raw(it.Path), "task_state": policy.TaskCancelled, "archive": made.ID}, func() {
				a.out.Say(ui.Plain, "Cancelled the task of %s, and archived it as %s.", text.Tilde(it.Path), made.ID)
			})
		}),
	}
}
