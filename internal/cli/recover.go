package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/ui"
)

func (a *app) recover() *command {
	return &command{
		name:    "recover",
		summary: "Rebuild the lost checkout of a managed worktree",
		details: "That takes a path that is ours and a branch that still exists; otherwise it says what to repair by hand. " +
			"Edits that were never staged are gone with the folder.",
		arguments: []argument{worktreeArgument},
		flags:     []cli.Flag{allFlag()},
		examples:  []example{{"recover wt_4f9a01bc", "after its folder was deleted"}},
		run:       a.runRecover,
	}
}

func (a *app) runRecover(c *cli.Context) error {
	response, err := ask(c, a.tasks, (*managed.Service).Recover, named(c))
	if err != nil {
		return err
	}
	return a.report(response, func() {
		if !response.Rebuilt {
			a.out.Line(ui.Plain, "%s agrees with its record; there is nothing to recover.", tilde(response.Path))
			return
		}
		a.out.Line(ui.Green, "Rebuilt %s.", tilde(response.Path))
		if response.RestoreMore != "" {
			a.out.Line(ui.Yellow, "An archive holds more of it: %s", response.RestoreMore)
		}
	})
}
