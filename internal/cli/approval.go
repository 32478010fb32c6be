package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func approvalFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "plan-sha256", Usage: "the `DIGEST` of the plan that you reviewed"},
		&cli.StringFlag{Name: "target-revision", Usage: "the `COMMIT` that the target was at then"},
		&cli.BoolFlag{Name: "approve", Usage: "go ahead with that plan"},
	}
}

func (a *app) approvalOf(c *cli.Context) managed.Approval {
	approval := managed.Approval{
		PlanSHA256:     strings.TrimSpace(c.String("plan-sha256")),
		TargetRevision: strings.TrimSpace(c.String("target-revision")),
		Approved:       c.Bool("approve"),
	}
	if !c.IsSet("approve") && !a.line.json && ui.CanAsk(a.errs) {
		question := "Go ahead with `" + text.ShellJoin(a.line.command().name, c.Args().First(), c.Args().Get(1)) + "`?"
		approval.Reviewer = terminalReviewer{out: a.errs, question: question}
	}
	return approval
}

type terminalReviewer struct {
	out      *ui.Output
	question string
}

func (r terminalReviewer) Show(plan *managed.Plan) {
	drawPlan(r.out, plan)
	r.out.Blank()
}

func (r terminalReviewer) Confirm(ctx context.Context) bool { return r.out.Confirm(ctx, r.question) }
