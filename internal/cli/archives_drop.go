package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/pass"
	"worktree-care/internal/care/report"
	"worktree-care/internal/config"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archivesDrop() *command {
	return &command{
		name:      "drop",
		summary:   "Delete archives for good",
		details:   "This cannot be undone, so name each by its id, or give an age.",
		arguments: []argument{{name: "ID", optional: true, repeated: true, names: report.NameKinds{ArchiveIDs: true}}},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "older-than", Usage: "every archive written at least `DURATION` ago, but for only copies"},
			allFlag(),
			forceFlag("with --older-than, drop only copies too"),
			dryRunFlag(),
		},
		examples: []example{
			{"archives drop 20261225-4f9a01bc", "delete one before it expires"},
			{"archives drop -n --all --older-than 7d", "see which would go, in every repository"},
		},
		run: a.runArchivesDrop,
	}
}

func (a *app) runArchivesDrop(c *cli.Context) error {
	drop := a.dropByID
	if c.IsSet("older-than") {
		drop = a.dropByAge
	}
	response, err := drop(c)
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() { a.drawDropped(response) })
}

func (a *app) dropByID(c *cli.Context) (*pass.DropResponse, error) {
	if c.NArg() == 0 {
		return nil, a.usage("drop needs ID... or --older-than")
	}
	for _, flag := range []string{"all", "force"} {
		if c.Bool(flag) {
			return nil, a.usage("--%s needs --older-than", flag)
		}
	}
	return ask(c, a.passes, (*pass.Service).DropArchives,
		pass.DropRequest{IDs: c.Args().Slice(), DryRun: c.Bool("dry-run")})
}

func (a *app) dropByAge(c *cli.Context) (*pass.DropResponse, error) {
	if c.NArg() > 0 {
		return nil, a.usage("--older-than cannot be used with an id")
	}
	age, err := config.ParseAgeToDrop(c.String("older-than"))
	if err != nil {
		return nil, a.usage("--older-than cannot be %q: %w", c.String("older-than"), err)
	}
	request := pass.DropOldRequest{OlderThan: age, All: c.Bool("all"), Force: c.Bool("force"), DryRun: c.Bool("dry-run")}
	return ask(c, a.passes, (*pass.Service).DropOldArchives, request)
}

func (a *app) drawDropped(response *pass.DropResponse) {
	verb := doneOrWould(response.DryRun, "Dropped", "Would drop")
	for _, id := range response.Dropped {
		a.out.Line(ui.Plain, "%s archive %s (%s).", verb, id, text.Size(response.Bytes[id]))
	}
	if len(response.Dropped) > 0 && !response.DryRun {
		a.out.Line(ui.Bold, "Freed %s.", text.Size(response.Freed))
	}
	for _, id := range response.Skipped {
		a.out.Line(ui.Plain, "Skipped archive %s, which may hold the only copy of something.", id)
	}
	switch {
	case len(response.Skipped) > 0:
		a.out.Say(ui.Yellow, "`%s ID` shows what one holds, and --force drops those too.", text.Command("archives", "show"))
	case len(response.Dropped) == 0 && response.Error == nil:
		a.out.Say(ui.Plain, "No archive is that old; `%s` shows what there is.", text.Command("archives", "--all"))
	}
}
