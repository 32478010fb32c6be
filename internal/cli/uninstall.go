package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/machine"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) uninstall() *command {
	return &command{
		name:    "uninstall",
		summary: "Undo install, and give the files back as they were",
		details: "With the last repository, the shims, the skill and the timer go too. Archives stay.",
		flags: []cli.Flag{
			dryRunFlag(),
			&cli.BoolFlag{Name: "global", Usage: "every hook, shim, skill and timer on this machine"},
			agentsFlag("also remove the session shims, of every agent or of `NAME,...`"),
			&cli.BoolFlag{Name: "timer", Usage: "also remove the timer"},
			&cli.BoolFlag{Name: "skill", Usage: "also remove the skill"},
		},
		examples: []example{
			{"uninstall", "for this repository"},
			{"uninstall --global", "everything, everywhere"},
		},
		run: a.runUninstall,
	}
}

func (a *app) runUninstall(c *cli.Context) error {
	response, err := ask(c, a.machine, (*machine.Service).Uninstall, setupRequest(c))
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		a.drawChanges(response)
		if len(response.Changes) == 0 {
			a.out.Say(ui.Plain, "Nothing was installed here.")
		}
		a.out.Say(ui.Plain, "Archives are kept; `%s` lists them.", text.Command("archives", "--all"))
	})
}
