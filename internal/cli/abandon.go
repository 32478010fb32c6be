package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/ui"
)

func (a *app) abandon() *command {
	return &command{
		name:      "abandon",
		summary:   "Archive a worktree, release its lease and cancel its task",
		details:   "The checkout stays until worktreeCare.keepDoneTask is over.",
		arguments: []argument{worktreeArgument},
		flags:     archiveFlags(),
		examples:  []example{{"abandon fix-login", "give it up, and keep a copy"}},
		run:       a.runAbandon,
	}
}

func (a *app) runAbandon(c *cli.Context) error {
	response, err := ask(c, a.tasks, (*managed.Service).Abandon,
		managed.ArchiveRequest{Named: named(c), Force: c.Bool("force")})
	if err != nil {
		return err
	}
	return a.report(response, func() {
		a.out.Say(ui.Plain, "Cancelled the task of %s, and archived it as %s.", tilde(response.Path), response.Archive)
	})
}
