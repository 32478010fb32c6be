package care

import (
	"context"

	"worktree-care/internal/review"
	"worktree-care/internal/text"
)

// IntegrateRequest asks for a worktree's commits to go into its target branch.
type IntegrateRequest struct {
	ReviewRequest
	Strategy Strategy
	Approval Approval
}

// IntegrateResponse says how the target moved.
type IntegrateResponse struct {
	After    OID      `json:"after"`
	Before   OID      `json:"before"`
	Path     text.Raw `json:"path"`
	Strategy Strategy `json:"strategy"`
	Target   text.Raw `json:"target"`

	Commits  int    `json:"-"`
	RecordID string `json:"-"` // "" if it is not managed
}

// Integrate never forces, resets or overwrites.
func (s *Service) Integrate(ctx context.Context, request IntegrateRequest) (*IntegrateResponse, error) {
	if err := s.beginActing(ctx); err != nil {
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
	plan, after, err := subject.Integrate(ctx, request.Strategy, approval)
	if plan == nil {
		return nil, err
	}
	s.warn(err) // it has landed all the same
	return &IntegrateResponse{
		After:    after,
		Before:   plan.TargetRevision,
		Path:     text.Raw(subject.Path),
		Strategy: request.Strategy,
		Target:   text.Raw(plan.Target),
		Commits:  len(plan.Commits),
		RecordID: plan.Facts.Task.RecordID,
	}, nil
}
