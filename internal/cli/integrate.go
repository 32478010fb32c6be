package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) integrate() *command {
	return &command{
		name:    "integrate",
		summary: "Bring a validated worktree's commits into its target branch",
		details: "adopt fast-forwards, apply cherry-picks in order, and merge makes a merge commit. " +
			"It never forces, resets or overwrites. " +
			"On a terminal, without the three approving flags, it shows the plan and asks.",
		arguments: []argument{worktreeArgument, oneOfArgument(care.Strategies)},
		flags:     reviewFlags(approvalFlags()...),
		examples: []example{
			{"integrate fix-login adopt", "see the plan and answer"},
			{"integrate fix-login merge --plan-sha256 P --target-revision T --approve", "with the values that compare gave"},
		},
		run: a.runIntegrate,
	}
}

func (a *app) runIntegrate(c *cli.Context) error {
	strategy, err := oneOf(a.line, "the strategy", c.Args().Get(1), care.Strategies)
	if err != nil {
		return err
	}
	request := care.IntegrateRequest{ReviewRequest: reviewRequest(c), Strategy: strategy, Approval: a.approvalOf(c)}
	response, err := ask(a, c, (*care.Service).Integrate, request)
	if err != nil {
		return err
	}
	return a.report(response, func() {
		a.out.Line(ui.Green, "%s moved from %s to %s, with %s.",
			response.Target, response.Before.Short(), response.After.Short(), text.Count(response.Commits, "commit"))
		if response.RecordID != "" {
			a.out.Line(ui.Plain, "If its task is over: %s", text.Command("finish", response.RecordID))
		}
	})
}
