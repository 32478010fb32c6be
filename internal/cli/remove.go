package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/pass"
)

func (a *app) remove() *command {
	force := forceFlag("also archive and remove local work, attached worktrees, and data over the archive limit")
	stop := &cli.BoolFlag{Name: "stop", Usage: "first send SIGTERM to your own processes that hold something there"}
	return &command{
		name:      "remove",
		aliases:   []string{"rm"},
		summary:   "Archive and remove worktrees now, whatever the waits",
		details:   "One that is in use, or that no archive can hold, is refused even with --force.",
		arguments: []argument{worktreeArgument.orMore().orNone()},
		flags:     append([]cli.Flag{allFlag(), dryRunFlag(), force, stop}, selectionFlags()...),
		examples: []example{
			{"remove fix-login", "remove a worktree whose work is merged or pushed"},
			{"remove --force ../spike", "archive its local work too"},
			{"remove --merged", "every worktree whose work is in a base"},
			{"remove --stop fix-login", "end the dev server that runs there first"},
			{"remove --task 42", "every worktree of that task"},
		},
		run: a.runRemove,
	}
}

func (a *app) runRemove(c *cli.Context) error {
	selection, err := a.selectionOf(c)
	if err != nil {
		return err
	}
	request := pass.RemoveRequest{
		Worktrees:  c.Args().Slice(),
		Selection:  selection,
		All:        c.Bool("all"),
		Repository: c.String("repo"),
		DryRun:     c.Bool("dry-run"),
		Force:      c.Bool("force"),
		Stop:       c.Bool("stop"),
	}
	printer := resultPrinter{out: a.out, dryRun: request.DryRun}
	a.observer.onResult = printer.resultUnlessKept
	response, err := ask(c, a.passes, (*pass.Service).Remove, request)
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		switch {
		case len(response.Results) == 0:
			a.sayNoneSelected(selection, response.Scope)
		case selection.Narrows():
			printer.total(response.Results)
		}
	})
}
