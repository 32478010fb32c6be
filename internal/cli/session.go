package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/reopen"
)

const maxSessionID = 1024

func (a *app) session() *command {
	return &command{
		name:    "session",
		summary: "Hold a lease on a worktree, for any tool",
		details: "start restores the worktree if it was reclaimed, touch renews the lease, and end releases it; " +
			"the last two ask for a pass. A lease lasts as long as its process or, with none, 24 hours past its last event.",
		arguments: []argument{oneOfArgument(reopen.SessionEvents)},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "id", Usage: "the session's `ID`, any text"},
			&cli.StringFlag{Name: "cwd", Usage: "the `DIR` that it works in; the default is the current one"},
			&cli.IntFlag{Name: "pid", Usage: "tie the lease to the process `PID`"},
		},
		examples: []example{
			{"session start --id job-7 --cwd ~/work/fix --pid $$", "keep that worktree while this shell lives"},
			{"session end --id job-7 --cwd ~/work/fix", "let it go"},
		},
		run: a.runSession,
	}
}

func (a *app) runSession(c *cli.Context) error {
	event, err := oneOf(a.line, "the event", c.Args().First(), reopen.SessionEvents)
	if err != nil {
		return err
	}
	request := reopen.SessionRequest{Event: event, ID: c.String("id"), Dir: c.String("cwd"), PID: c.Int("pid")}
	if request.ID == "" || len(request.ID) > maxSessionID {
		return a.usage("session needs an --id of at most %d bytes", maxSessionID)
	}
	if c.IsSet("pid") && request.PID <= 0 {
		return a.usage("--pid must be above 0")
	}
	response, err := ask(c, a.reopener, (*reopen.Service).Session, request)
	if err != nil {
		return err
	}
	return a.report(response, func() {
		if response.Restored != nil {
			sayRestored(a.errs, *response.Restored)
		}
	})
}
