package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archive() *cli.Command {
	return &cli.Command{
		Name: "archive", ArgsUsage: "WORKTREE", Usage: "Write an archive of a worktree now and release its leases; the checkout stays",
		UsageText: `archive fix-login # keep a copy before something risky`,
		Flags:     []cli.Flag{allFlag(), forceFlag("take data over the archive limit, if the disk has room")},
		Action: a.acting(arity{1, 1}, func(c *cli.Context) error {
			t, err := a.named(c)
			if err != nil {
				return err
			}
			stop := a.busy("Archiving", t.Path)
			made, err := a.engine.Archive(c.Context, t.repo, t.Worktree, c.Bool("force"))
			if stop(); err != nil {
				return err
			}
			dated := archive.Date(c.Context, []*archive.Archive{made})[0]
			return a.report(archiveOf(dated), func() {
				a.out.Say(ui.Green, "Archived %s as %s (%s); it expires %s.", text.Tilde(t.Path), made.ID, text.Size(made.Bytes()), expiry(dated))
				a.out.Line(ui.Plain, "  to get a copy: %s --to PATH", text.Command("restore", made.ID))
			})
		}),
	}
}
