package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// hookPatience bounds how long a hook holds up the command that called it.
const hookPatience = 2 * time.Second

// hook is what the installed shims call. Those of every release must keep working.
func (a *app) hook() *cli.Command {
	return &cli.Command{
		Name: "hook", Hidden: true, ArgsUsage: "worktree-added | session AGENT EVENT", Usage: "Serve an installed hook or shim",
		UsageText: `hook session claude start # with the agent's payload on stdin`,
		Action: func(c *cli.Context) error {
			if err := a.prepare(c, arity{1, 3}); err != nil {
				return err
			}
			if err := setup.PreferInstalledGit(a.engine.Dirs); err != nil {
				return err
			}
			name, err := oneOf(c, "the hook", c.Args().First(), "worktree-added", "session")
			switch {
			case err != nil:
				return err
			case name == "session":
				return a.sessionHook(c)
			}
			return a.worktreeAdded(c.Context)
		},
	}
}

func (a *app) worktreeAdded(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	dir := pathname.Real(".")
	if found := a.engine.LocalWorkOf(ctx, dir); found != nil {
		command := text.Command("restore", found.ID)
		if !reclaim.Vacant(string(found.Path)) {
			command = reclaim.RestoreBeside(found, dir)
		}
		a.out.Line(ui.Yellow, "worktree-care: %s has archived work (%s); to get it back: %s", found.Branch, found.Summary, command)
	}
	return a.engine.Notice(dir)
}

func (a *app) sessionHook(c *cli.Context) error {
	event, err := oneOf(c, "the event", c.Args().Get(2), sessionStart, sessionTouch, sessionEnd)
	if err != nil {
		return err
	}
	leases, err := proc.Bounded(c.Context, hookPatience, func(context.Context) ([]inuse.Lease, error) {
		return inuse.ReadPayload(os.Stdin, c.Args().Get(1))
	})
	for _, lease := range leases {
		a.engine.Trigger = string(lease.Agent)
		_, failure := a.onSession(c.Context, event, lease, true)
		err = errors.Join(err, failure)
	}
	return err
}
