package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/review"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) integrate() *cli.Command {
	return &cli.Command{
		Name: "integrate", ArgsUsage: "WORKTREE adopt|apply|merge", Usage: "Bring a validated worktree's commits into its target branch",
		Description: "adopt fast-forwards, apply cherry-picks in order, and merge makes a merge commit. It never forces, resets or overwrites. " +
			"On a terminal, without the three approving flags, it shows the plan and asks.",
		UsageText: `integrate fix-login adopt # see the plan and answer
			integrate fix-login merge --plan-sha256 P --target-revision T --approve # with the values that compare gave`,
		Flags:  reviewFlags(approvalFlags()...),
		Action: a.acting(arity{2, 2}, a.runIntegrate),
	}
}

func approvalFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "plan-sha256", Usage: "the `DIGEST` of the plan that you reviewed"},
		&cli.StringFlag{Name: "target-revision", Usage: "the `COMMIT` that the target was at then"},
		&cli.BoolFlag{Name: "approve", Usage: "go ahead with that plan"},
	}
}

// approval comes from the three flags or, on a terminal, from the user once check has passed the plan.
func (a *app) approval(c *cli.Context, s review.Subject, check func(*review.Plan) error) (review.Approval, error) {
	given := review.Approval{PlanSHA256: strings.TrimSpace(c.String("plan-sha256")), TargetRevision: strings.TrimSpace(c.String("target-revision"))}
	if c.Bool("approve") && given.PlanSHA256 != "" && given.TargetRevision != "" {
		return given, nil
	}
	if c.IsSet("approve") || given != (review.Approval{}) || a.line.json || !ui.CanAsk(a.errs) {
		return given, fault.Usage("not-approved", "%s needs --plan-sha256, --target-revision and --approve, or a terminal and none of them", c.Command.Name).
			Next("review the plan, which ends with the exact command: %s", text.Command("compare", s.Path))
	}
	plan, err := s.Compare(c.Context)
	if err != nil {
		return given, err
	}
	drawPlan(a.errs, plan)
	a.errs.Blank()
	if err := check(plan); err != nil {
		return given, err
	}
	if !a.errs.Confirm(c.Context, "Go ahead with `"+c.Command.Name+" "+c.Args().Get(1)+"`?") {
		return given, fault.Refused("not-approved", "nothing was changed").Next("answer y to go ahead")
	}
	return plan.Approval(), nil
}

func (a *app) runIntegrate(c *cli.Context) error {
	how, err := oneOf(c, "the strategy", c.Args().Get(1), review.Adopt, review.Apply, review.Merge)
	if err != nil {
		return err
	}
	s, err := a.subject(c)
	if err != nil {
		return err
	}
	approval, err := a.approval(c, s, func(p *review.Plan) error { return p.CheckIntegration(how, p.Approval()) })
	if err != nil {
		return err
	}
	plan, result, err := s.Integrate(c.Context, how, approval)
	if plan == nil {
		return err
	} else if err != nil { // it has landed all the same
		a.warn(err)
	}
	document := map[string]any{"path": text.Raw(s.Path), "strategy": how, "target": text.Raw(plan.Target), "before": plan.TargetRevision, "after": result}
	return a.report(document, func() {
		a.out.Line(ui.Green, "%s moved from %s to %s, with %s.", plan.Target, plan.TargetRevision.Short(), result.Short(), text.Count(len(plan.Commits), "commit"))
		if plan.Record != nil {
			a.out.Line(ui.Plain, "If its task is over: %s", text.Command("finish", plan.Record.ID))
		}
	})
}
