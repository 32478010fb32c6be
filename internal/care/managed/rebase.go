package managed

import (
	"context"

	"worktree-care/internal/document"
	"worktree-care/internal/git"
	"worktree-care/internal/review"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// RebaseRequest asks for one step of a rebase. Only its start needs the approval.
type RebaseRequest struct {
	ReviewRequest
	Action   review.RebaseAction
	Approval Approval
}

// RebaseResponse has a problem in its Outcome if the rebase is paused at a conflict.
type RebaseResponse struct {
	Path      text.Raw   `json:"path"`
	State     task.State `json:"state"`
	Head      git.OID    `json:"head"`
	Conflicts []text.Raw `json:"conflicts"`
	document.Outcome

	Compare string `json:"-"` // the command that shows the new plan
}

// Rebase replays a worktree's commits onto its target branch.
func (s *Service) Rebase(ctx context.Context, request RebaseRequest) (*RebaseResponse, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	subject, err := s.findSubject(ctx, request.ReviewRequest)
	if err != nil {
		return nil, err
	}
	var approval review.Approval
	if request.Action == review.Start {
		approval, err = approve(ctx, "rebase", subject, request.Approval, func(plan *review.Plan) error {
			return plan.CheckRebase(ctx, plan.Approval())
		})
		if err != nil {
			return nil, err
		}
	}
	rebased, err := subject.Rebase(ctx, request.Action, approval)
	if rebased == nil {
		return nil, err
	}
	s.run.Warn(syncCheckouts(subject))
	response := &RebaseResponse{
		Path:      text.Raw(subject.Path),
		State:     task.Active,
		Head:      rebased.Head,
		Conflicts: text.Raws(rebased.Conflicts),
		Outcome:   document.OutcomeOf(err),
		Compare:   subject.ReviewCommand("compare"),
	}
	if len(rebased.Conflicts) > 0 {
		response.State = task.Conflict
	}
	return response, nil
}
