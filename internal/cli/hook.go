package cli

import (
	"os"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/ui"
)

// hook is what the installed scripts call. Those of every release must keep working.
func (a *app) hook() *command {
	return &command{
		name:      "hook",
		hidden:    true,
		summary:   "Serve an installed hook or shim",
		usage:     "worktree-added | session AGENT EVENT | after-start|after-restore AGENT PATH",
		arguments: []argument{{choices: hookNames}, {name: "AGENT", optional: true}, {name: "EVENT", optional: true}},
		examples:  []example{{"hook session claude start", "with the agent's payload on stdin"}},
		run:       a.runHook,
	}
}

var hookNames = []string{"worktree-added", "session", reopen.HookAfterStart, reopen.HookAfterRestore}

func (a *app) runHook(c *cli.Context) error {
	name, err := oneOf(a.line, "the hook", c.Args().First(), hookNames)
	if err != nil {
		return err
	}
	service, err := a.reopener(c)
	if err != nil {
		return err
	}
	if name == reopen.HookAfterStart || name == reopen.HookAfterRestore {
		request := reopen.FollowUpRequest{Agent: c.Args().Get(1), Path: c.Args().Get(2)}
		request.Restored = name == reopen.HookAfterRestore
		return service.FollowUp(c.Context, request)
	}
	if name == "session" {
		event, err := oneOf(a.line, "the event", c.Args().Get(2), reopen.SessionEvents)
		if err != nil {
			return err
		}
		return service.SessionHook(
			c.Context,
			reopen.SessionHookRequest{Agent: c.Args().Get(1), Event: event, Payload: os.Stdin},
		)
	}
	work, err := service.WorktreeAdded(c.Context)
	if work != nil {
		a.out.Line(ui.Yellow, "worktree-care: %s has archived work (%s); to get it back: %s",
			work.Branch, work.Summary, work.Command)
	}
	return err
}
