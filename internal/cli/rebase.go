package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/review"
	"worktree-care/internal/ui"
)

func (a *app) rebase() *command {
	return &command{
		name:    "rebase",
		summary: "Replay a worktree's commits onto its target branch",
		details: "start is approved as integrate is. A conflict pauses it, with exit code 1; " +
			"abort gives the candidate back as it was.",
		arguments: []argument{worktreeArgument, oneOfArgument(review.RebaseActions)},
		flags:     reviewFlags(approvalFlags()...),
		examples: []example{
			{"rebase fix-login start", "see the plan and answer"},
			{"rebase fix-login continue", "after resolving the conflicts and adding the files"},
		},
		run: a.runRebase,
	}
}

func (a *app) runRebase(c *cli.Context) error {
	action, err := oneOf(a.line, "the action", c.Args().Get(1), review.RebaseActions)
	if err != nil {
		return err
	}
	request := managed.RebaseRequest{ReviewRequest: reviewRequest(c), Action: action, Approval: a.approvalOf(c)}
	response, err := ask(c, a.tasks, (*managed.Service).Rebase, request)
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		if response.Error == nil {
			a.out.Line(ui.Green, "%s is at %s.", tilde(response.Path), response.Head.Short())
			a.out.Line(ui.Bold, "Next: %s", response.Compare)
		}
	})
}
