package cli

import (
	"cmp"
	"context"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/text"
)

// sessionEvent is a moment in a session's life.
type sessionEvent string

const (
	sessionStart sessionEvent = "start"
	sessionTouch sessionEvent = "touch"
	sessionEnd   sessionEvent = "end"
)

func (a *app) session() *cli.Command {
	return &cli.Command{
		Name: "session", ArgsUsage: "start|touch|end", Usage: "Hold a lease on a worktree, for any tool",
		Description: "start restores the worktree if it was reclaimed, touch renews the lease, and end releases it; the last two ask for a pass. " +
			"A lease lasts as long as its process or, with none, 24 hours past its last event.",
		UsageText: `session start --id job-7 --cwd ~/work/fix --pid $$ # keep that worktree while this shell lives
			session end --id job-7 --cwd ~/work/fix # let it go`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "id", Usage: "the session's `ID`, any text"},
			&cli.StringFlag{Name: "cwd", Usage: "the `DIR` that it works in; the default is the current one"},
			&cli.IntFlag{Name: "pid", Usage: "tie the lease to the process `PID`"},
		},
		Action: a.runSession,
	}
}

func (a *app) runSession(c *cli.Context) error {
	if err := a.prepare(c, arity{1, 1}); err != nil {
		return err
	}
	event, err := oneOf(c, "the event", c.Args().First(), sessionStart, sessionTouch, sessionEnd)
	lease := inuse.Lease{ID: text.Raw(c.String("id")), Agent: "tool", Dir: text.Raw(pathname.Real(cmp.Or(c.String("cwd"), ".")))}
	switch {
	case err != nil:
		return err
	case lease.ID == "" || len(lease.ID) > 1024:
		return usage(c, "session needs an --id of at most 1024 bytes")
	case c.IsSet("pid") && c.Int("pid") <= 0:
		return usage(c, "--pid must be above 0")
	case c.IsSet("pid") && event != sessionEnd && !proc.Alive(c.Int("pid")):
		return usage(c, "no process has the --pid %d, so its lease would protect nothing", c.Int("pid"))
	case c.IsSet("pid"):
		lease.TieTo(c.Int("pid"))
	}
	restored, err := a.onSession(c.Context, event, lease, !c.IsSet("cwd"))
	if err == nil && event != sessionStart {
		err = setup.AskForPass(c.Context, a.engine.Dirs, "session")
	}
	if err != nil {
		return err
	}
	return a.report(map[string]any{"id": lease.ID, "cwd": lease.Dir, "event": event, "restored": restoredOrNil(restored)}, func() {
		if restored != nil {
			sayRestored(a.errs, *restored)
		}
	})
}

func (a *app) onSession(ctx context.Context, event sessionEvent, lease inuse.Lease, everywhere bool) (*reclaim.Restored, error) {
	switch event {
	case sessionStart:
		restored, err := a.engine.Enter(ctx, lease, nil)
		return restored, cmp.Or(err, a.engine.Notice(git.CheckoutOf(string(lease.Dir))))
	case sessionTouch:
		return nil, a.engine.Leases().Renew(lease)
	default:
		return nil, a.engine.Leases().Leave(ctx, lease, everywhere)
	}
}

func restoredOrNil(r *reclaim.Restored) *restoredJSON {
	if r == nil {
		return nil
	}
	return new(restoredOf(*r))
}
