package managed

import (
	"context"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/invocation"
	"worktree-care/internal/review"
	"worktree-care/internal/text"
)

// IntegrateRequest asks for a worktree's commits to go into its target branch.
type IntegrateRequest struct {
	ReviewRequest
	Strategy review.Strategy
	Message  string // of a squash; "" for those of the commits
	Approval Approval
}

// IntegrateResponse says how the target moved.
type IntegrateResponse struct {
	After    git.OID         `json:"after"`
	Before   git.OID         `json:"before"`
	Path     text.Raw        `json:"path"`
	Strategy review.Strategy `json:"strategy"`
	Target   text.Raw        `json:"target"`
	Notes    []text.Raw      `json:"notes"`

	Commits int    `json:"-"`
	Finish  string `json:"-"` // the command that ends its task; "" if it is not managed
}

// Integrate never forces, resets or overwrites.
func (s *Service) Integrate(ctx context.Context, request IntegrateRequest) (*IntegrateResponse, error) {
	if request.Message != "" && request.Strategy != review.Squash {
		return nil, invocation.Usage("integrate", "only squash takes a --message")
	}
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	subject, err := s.findSubject(ctx, request.ReviewRequest)
	if err != nil {
		return nil, err
	}
	approval, err := approve(ctx, "integrate", subject, request.Approval, func(plan *review.Plan) error {
		return plan.CheckIntegration(request.Strategy, plan.Approval())
	})
	if err != nil {
		return nil, err
	}
	plan, after, err := subject.Integrate(ctx, request.Strategy, request.Message, approval)
	if plan == nil {
		return nil, err
	}
	s.run.Warn(err) // it has landed all the same
	s.run.Warn(syncCheckouts(subject))
	if failed := plan.FailedChecks(); len(failed) > 0 {
		s.run.Warn(fault.Failed("validation-failed", "another validation of this candidate had failed").Naming(failed).
			Next("if that still matters, run it on %s", plan.Target))
	}
	response := &IntegrateResponse{
		After:    after,
		Before:   plan.TargetRevision,
		Path:     text.Raw(subject.Path),
		Strategy: request.Strategy,
		Target:   text.Raw(plan.Target),
		Notes:    text.Raws(plan.Notes),
		Commits:  len(plan.Commits),
	}
	if plan.Record != nil {
		response.Finish = subject.Command("finish")
	}
	return response, nil
}

// syncCheckouts makes durable what git has written into the repository's checkouts, which it does not sync.
func syncCheckouts(subject review.Subject) error {
	return fileio.Barrier(subject.Path, subject.Repo.MainCheckout(), subject.Repo.GitDir)
}
