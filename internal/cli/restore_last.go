package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/ui"
)

// runRestoreOrLast tells the two forms of `restore` apart.
func (a *app) runRestoreOrLast(c *cli.Context) error {
	switch last := c.Bool("last"); {
	case last && c.NArg() > 0:
		return a.usage("restore --last does not take the argument %q", c.Args().First())
	case last:
		return a.runRestoreLast(c)
	case c.NArg() == 0:
		return a.usage("restore needs ID|PATH|BRANCH, or --last")
	case c.Bool("all"):
		return a.usage("--all needs --last")
	}
	return a.runRestore(c)
}

func (a *app) runRestoreLast(c *cli.Context) error {
	if err := a.exclude(c, "last", "to", "file", "repo"); err != nil {
		return err
	}
	request := reopen.RestoreLastRequest{All: c.Bool("all"), NoDependencies: c.Bool("no-dependencies")}
	request.DryRun = c.Bool("dry-run")
	response, err := ask(c, a.reopener, (*reopen.Service).RestoreLast, request)
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		verb := "Undoing"
		if response.DryRun {
			verb = "Would undo"
		}
		a.out.Say(ui.Bold, "%s the work of %s, by %s.", verb, localTime(response.Time.Time), response.Trigger)
		for _, restored := range response.Restored {
			sayRestored(a.out, restored)
		}
		for _, skipped := range response.Skipped {
			a.out.Item(ui.Plain, "Skipped %s: %s.", tilde(skipped.Path), skipped.Detail)
		}
	})
}
