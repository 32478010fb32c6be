package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/review"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) integrate() *command {
	message := &cli.StringFlag{
		Name:    "message",
		Aliases: []string{"m"},
		Usage:   "the `MESSAGE` of a squash; the default is those of its commits",
	}
	return &command{
		name:    "integrate",
		summary: "Bring a validated worktree's commits into its target branch",
		details: "adopt fast-forwards, apply cherry-picks in order, merge makes a merge commit, " +
			"and squash makes one commit. " +
			"It never forces, resets or overwrites. " +
			"On a terminal, without the three approving flags, it shows the plan and asks.",
		arguments: []argument{worktreeArgument, oneOfArgument(review.Strategies)},
		flags:     reviewFlags(append(approvalFlags(), message)...),
		examples: []example{
			{"integrate fix-login adopt", "see the plan and answer"},
			{"integrate fix-login squash -m 'Fix the login'", "as one commit"},
			{"integrate fix-login merge --plan-sha256 P --target-revision T --approve", "with the values that compare gave"},
		},
		run: a.runIntegrate,
	}
}

func (a *app) runIntegrate(c *cli.Context) error {
	strategy, err := oneOf(a.line, "the strategy", c.Args().Get(1), review.Strategies)
	if err != nil {
		return err
	}
	request := managed.IntegrateRequest{ReviewRequest: reviewRequest(c), Strategy: strategy, Approval: a.approvalOf(c)}
	request.Message = strings.TrimSpace(c.String("message"))
	if c.IsSet("message") && request.Message == "" {
		return a.usage("--message is empty")
	}
	response, err := ask(c, a.tasks, (*managed.Service).Integrate, request)
	if err != nil {
		return err
	}
	return a.report(response, func() {
		commits := text.Count(response.Commits, "commit")
		if response.Strategy == review.Squash && response.Commits > 1 {
			commits += " as one"
		}
		a.out.Line(ui.Green, "%s moved from %s to %s, with %s.",
			response.Target, response.Before.Short(), response.After.Short(), commits)
		sayNotes(a.out, response.Notes)
		if response.Finish != "" {
			a.out.Line(ui.Plain, "If its task is over: %s", response.Finish)
		}
	})
}
