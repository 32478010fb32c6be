package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/care/report"
)

func (a *app) open() *command {
	thereOrArchived := report.NameKinds{Worktrees: true, ArchiveIDs: true, ArchiveBranches: true}
	return &command{
		name:      "open",
		summary:   "Restore a worktree if it was reclaimed, then print its path or run CMD there",
		details:   "CMD runs under a lease, gets the terminal and signals, and its exit code is ours.",
		arguments: []argument{{name: "WORKTREE", names: thereOrArchived}},
		takesTail: true,
		flags:     []cli.Flag{allFlag()},
		examples: []example{
			{"open fix-login -- claude --continue", "resume a session, whether or not its worktree is still there"},
			{"open fix-login", "print its path, for cd"},
		},
		run: a.runOpen,
	}
}

func (a *app) runOpen(c *cli.Context) error {
	a.observer.onReopened = func(restored reopen.Restored) { sayRestored(a.errs, restored) }
	response, err := ask(c, a.reopener, (*reopen.Service).Open,
		reopen.OpenRequest{Named: named(c), Command: a.userCommand()})
	if err != nil {
		return err
	}
	return a.reportPath(response, response.Path, response.CommandResult)
}
