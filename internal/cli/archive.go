package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archive() *command {
	return &command{
		name:      "archive",
		summary:   "Write an archive of a worktree now and release its leases; the checkout stays",
		arguments: []argument{worktreeArgument},
		flags:     archiveFlags(),
		examples:  []example{{"archive fix-login", "keep a copy before something risky"}},
		run:       a.runArchive,
	}
}

func archiveFlags() []cli.Flag {
	return []cli.Flag{allFlag(), forceFlag("take data over the archive limit, if the disk has room")}
}

func (a *app) runArchive(c *cli.Context) error {
	made, err := ask(c, a.tasks, (*managed.Service).Archive,
		managed.ArchiveRequest{Named: named(c), Force: c.Bool("force")})
	if err != nil {
		return err
	}
	return a.report(made, func() {
		life := "expires " + describeExpiry(*made)
		if made.Expires.IsZero() {
			life = "stays until you drop it"
		}
		a.out.Say(ui.Green, "Archived %s as %s (%s); it %s.", tilde(made.Path), made.ID, text.Size(made.Bytes), life)
		a.out.Line(ui.Plain, "  to get a copy: %s --to PATH", text.Command("restore", made.ID))
	})
}
