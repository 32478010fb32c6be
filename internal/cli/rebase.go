package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/git"
	"worktree-care/internal/review"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) rebase() *cli.Command {
	return &cli.Command{
		Name: "rebase", ArgsUsage: "WORKTREE start|continue|abort", Usage: "Replay a worktree's commits onto its target branch",
		Description: "start is approved as integrate is. A conflict pauses it, with exit code 1; abort gives the candidate back as it was.",
		UsageText: `rebase fix-login start # see the plan and answer
			rebase fix-login continue # after resolving the conflicts and adding the files`,
		Flags:  reviewFlags(approvalFlags()...),
		Action: a.acting(arity{2, 2}, a.runRebase),
	}
}

func (a *app) runRebase(c *cli.Context) error {
	action, err := oneOf(c, "the action", c.Args().Get(1), review.Start, review.Continue, review.Abort)
	if err != nil {
		return err
	}
	s, err := a.subject(c)
	var approval review.Approval
	if err == nil && action == review.Start {
		approval, err = a.approval(c, s, func(p *review.Plan) error { return p.CheckRebase(c.Context, p.Approval()) })
	}
	if err != nil {
		return err
	}
	rebased, err := s.Rebase(c.Context, action, approval)
	if rebased == nil {
		return err
	}
	document := struct {
		Path      text.Raw   `json:"path"`
		State     task.State `json:"state"`
		Head      git.OID    `json:"head"`
		Conflicts []text.Raw `json:"conflicts"`
		outcome
	}{text.Raw(s.Path), task.Active, rebased.Head, text.Raws(rebased.Conflicts), outcomeOf(err)}
	if len(rebased.Conflicts) > 0 {
		document.State = task.Conflict
	}
	return cmp.Or(a.report(document, func() {
		if err == nil {
			a.out.Line(ui.Green, "%s is at %s.", text.Tilde(s.Path), rebased.Head.Short())
			a.out.Line(ui.Bold, "Next: %s", text.Command("compare", c.Args().First()))
		}
	}), err)
}
