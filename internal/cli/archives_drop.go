package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archivesDrop() *command {
	return &command{
		name:      "drop",
		summary:   "Delete archives for good",
		details:   "This cannot be undone, so only an id will do.",
		arguments: []argument{{name: "ID", repeated: true, names: care.NameKinds{ArchiveIDs: true}}},
		examples:  []example{{"archives drop 20261225-4f9a01bc", "delete one before it expires"}},
		run:       a.runArchivesDrop,
	}
}

func (a *app) runArchivesDrop(c *cli.Context) error {
	response, err := ask(a, c, (*care.Service).DropArchives, care.DropRequest{IDs: c.Args().Slice()})
	if err != nil {
		return err
	}
	return a.report(response, func() {
		for _, id := range response.Dropped {
			a.out.Line(ui.Plain, "Dropped archive %s (%s).", id, text.Size(response.Bytes[id]))
		}
	})
}
