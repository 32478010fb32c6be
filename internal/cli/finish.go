package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/policy"
	"worktree-care/internal/ui"
)

func (a *app) finish() *command {
	return &command{
		name:    "finish",
		summary: "Say how a worktree's task ended",
		details: "A done or cancelled task's worktree goes after worktreeCare.keepDoneTask, archived; " +
			"a done one at once with worktreeCare.removeOnDone.",
		arguments: []argument{worktreeArgument},
		flags: []cli.Flag{
			allFlag(),
			&cli.StringFlag{
				Name:  "as",
				Value: "done",
				Usage: "`STATE` is done (the default), cancelled, failed, pending or open",
			},
		},
		examples: []example{
			{"finish fix-login", "it is done"},
			{"finish fix-login --as pending", "keep it until someone decides"},
		},
		run: a.runFinish,
	}
}

func (a *app) runFinish(c *cli.Context) error {
	state, err := oneOf(a.line, "--as", string(policy.ParseTaskState(c.String("as"))), policy.TaskStates)
	if err != nil {
		return err
	}
	response, err := ask(c, a.tasks, (*managed.Service).Finish, managed.FinishRequest{Named: named(c), As: state})
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		a.out.Say(ui.Plain, "The task of %s is %s.", tilde(response.Path), response.TaskState)
		printer := resultPrinter{out: a.out, showKept: true}
		for _, result := range response.Results {
			printer.result(result)
		}
	})
}
