package managed

import (
	"context"

	"worktree-care/internal/fault"
	"worktree-care/internal/review"
)

// Approval is how the user agrees to a plan: by naming it, or by answering the Reviewer.
type Approval struct {
	PlanSHA256     string
	TargetRevision string
	Approved       bool
	Reviewer       Reviewer // nil if nobody can be asked
}

// Reviewer is a person at a terminal.
type Reviewer interface {
	Show(plan *Plan)
	Confirm(ctx context.Context) bool
}

// approve asks the reviewer only about a plan that passes the check. Verb is the command.
func approve(
	ctx context.Context, verb string, subject review.Subject, given Approval, check func(*review.Plan) error,
) (review.Approval, error) {
	named := review.Approval{PlanSHA256: given.PlanSHA256, TargetRevision: given.TargetRevision}
	if given.Approved && named.PlanSHA256 != "" && named.TargetRevision != "" {
		return named, nil
	}
	if given.Reviewer == nil || named != (review.Approval{}) {
		const message = "%s needs --plan-sha256, --target-revision and --approve, or a terminal and none of them"
		return named, fault.Usage("not-approved", message, verb).
			Next("review the plan, which ends with the exact command: %s", subject.ReviewCommand("compare"))
	}
	plan, err := subject.Compare(ctx)
	if err != nil {
		return named, err
	}
	given.Reviewer.Show(planOf(plan))
	if err := check(plan); err != nil {
		return named, err
	}
	if !given.Reviewer.Confirm(ctx) {
		return named, fault.Refused("not-approved", "nothing was changed").Next("answer y to go ahead")
	}
	return plan.Approval(), nil
}
