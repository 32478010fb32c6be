package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) finish() *cli.Command {
	return &cli.Command{
		Name: "finish", ArgsUsage: "WORKTREE", Usage: "Say how a worktree's task ended",
		Description: "A done or cancelled task's worktree goes after worktreeCare.keepDoneTask, archived; a done one at once with worktreeCare.removeOnDone.",
		UsageText: `finish fix-login # it is done
			finish fix-login --as pending # keep it until someone decides`,
		Flags:  []cli.Flag{allFlag(), &cli.StringFlag{Name: "as", Value: "done", Usage: "`STATE` is done (the default), cancelled, failed, pending or open"}},
		Action: a.acting(arity{1, 1}, a.runFinish),
	}
}

func (a *app) runFinish(c *cli.Context) error {
	as, err := oneOf(c, "--as", string(policy.ParseTaskState(c.String("as"))), policy.TaskStates...)
	if err != nil {
		return err
	}
	it, err := a.managedItem(c)
	if err != nil {
		return err
	}
	if err := a.engine.Update(c.Context, it, func(r *task.Record) { r.SetTaskState(as, false) }); err != nil {
		return err
	}
	var results []reclaim.Result
	switch {
	case it.Admin == "" && !it.Record.Inconsistent() && as.Ended(): // it shared a checkout, so it has no folder to wait for
		err = task.Store{GitDir: it.Repo.GitDir}.Delete(it.Record.ID)
	case it.Admin != "" && as == policy.TaskDone && it.Settings.RemoveOnDone:
		results = append(results, a.engine.Act(c.Context, it, policy.Pass))
	}
	problem := cmp.Or(err, a.lastOf(failures(results)))
	document := struct {
		ID        string           `json:"id"`
		Path      text.Raw         `json:"path"`
		TaskState policy.TaskState `json:"task_state"`
		Results   []resultJSON     `json:"results"`
		outcome
	}{it.Record.ID, text.Raw(it.Path), as, mapped(results, resultOf), outcomeOf(problem)}
	return cmp.Or(a.report(document, func() {
		a.out.Say(ui.Plain, "The task of %s is %s.", text.Tilde(it.Path), as)
		for _, result := range results {
			a.newReporter(scope{}, false).result(result, true)
		}
	}), problem)
}
