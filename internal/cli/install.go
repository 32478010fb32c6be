package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/machine"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) install() *command {
	return &command{
		name:    "install",
		summary: "Make passes run by themselves, from git hooks",
		details: "It runs the self-test first, and installs nothing if that fails. " +
			"Your own hooks keep working, and no tracked file changes. The first pass comes one interval later.",
		flags: []cli.Flag{
			dryRunFlag(),
			&cli.BoolFlag{Name: "global", Usage: "for every repository"},
			&cli.BoolFlag{
				Name:  "light",
				Usage: "use post-commit and post-merge in place of reference-transaction, which slows long rebases",
			},
			agentsFlag("also add session shims, for every agent that is present or for `NAME,...`"),
			&cli.BoolFlag{Name: "timer", Usage: "also add a systemd user timer or launchd agent"},
			&cli.BoolFlag{Name: "skill", Usage: "also add a skill that tells coding agents how to use this program"},
		},
		examples: []example{
			{"install", "for this repository"},
			{"install --global --agents", "for every repository, and every coding agent that is here"},
			{"install --light -n", "see what the cheaper hooks would change"},
		},
		run: a.runInstall,
	}
}

func (a *app) runInstall(c *cli.Context) error {
	response, err := ask(c, a.machine, (*machine.Service).Install, setupRequest(c))
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		if response.SelfTest == machine.SelfTestPassed {
			a.out.Line(ui.Plain, "The self-test passed.")
		}
		a.drawChanges(response)
		a.heading("What a pass would do now")
		printer := resultPrinter{out: a.out, dryRun: true}
		for _, result := range response.Results {
			printer.result(result)
		}
		printer.summary(response.Results)
		if !response.DryRun {
			a.sayWhatFollows(response)
		}
	})
}

func (a *app) sayWhatFollows(response *machine.SetupResponse) {
	if response.PassesOff {
		a.out.Say(ui.Yellow, "Config turns automatic passes off; `%s` says where.", text.Command("doctor"))
	} else {
		a.out.Say(ui.Plain, "The first automatic pass comes one interval (worktreeCare.passInterval) from now.")
	}
	undo := text.Command("uninstall")
	if response.UndoGlobal {
		undo += " --global"
	}
	a.out.Line(ui.Plain, "To undo this: %s", undo)
}
