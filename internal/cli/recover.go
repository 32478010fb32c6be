package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) recover() *cli.Command {
	return &cli.Command{
		Name: "recover", ArgsUsage: "WORKTREE", Usage: "Rebuild the lost checkout of a managed worktree",
		Description: "That takes a path that is ours and a branch that still exists; otherwise it says what to repair by hand. Edits that were never staged are gone with the folder.",
		UsageText:   `recover wt_4f9a01bc # after its folder was deleted`,
		Flags:       []cli.Flag{allFlag()},
		Action: a.acting(arity{1, 1}, func(c *cli.Context) error {
			it, err := a.managedItem(c)
			if err != nil {
				return err
			}
			amiss := it.Record.Inconsistent()
			if amiss {
				if err := a.engine.Rebuild(c.Context, it); err != nil {
					return err
				}
			}
			document := map[string]any{"id": it.Record.ID, "path": text.Raw(it.Path), "branch": text.OrNil(string(it.Record.Branch)), "rebuilt": amiss}
			return a.report(document, func() {
				if amiss {
					a.out.Line(ui.Green, "Rebuilt %s.", text.Tilde(it.Path))
					if found, _ := a.engine.Catalog(it.Settings).Find(it.Record.ID, ""); found != nil && found.SoleCopy {
						a.out.Line(ui.Yellow, "An archive holds more of it: %s", reclaim.RestoreBeside(found, it.Path))
					}
				} else {
					a.out.Line(ui.Plain, "%s agrees with its record; there is nothing to recover.", text.Tilde(it.Path))
				}
			})
		}),
	}
}
