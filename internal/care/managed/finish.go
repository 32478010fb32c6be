package managed

import (
	"context"

	"worktree-care/internal/care/pass"
	"worktree-care/internal/document"
	"worktree-care/internal/lookup"
	"worktree-care/internal/policy"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// FinishRequest says how a worktree's task ended.
type FinishRequest struct {
	lookup.Named
	As policy.TaskState
}

// FinishResponse has a result if the worktree was to go at once.
type FinishResponse struct {
	ID        string           `json:"id"`
	Path      text.Raw         `json:"path"`
	TaskState policy.TaskState `json:"task_state"`
	Results   []pass.Result    `json:"results"`
	document.Outcome
}

// Finish sets the state of a task.
func (s *Service) Finish(ctx context.Context, request FinishRequest) (*FinishResponse, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	m, err := s.findWithRecord(ctx, request.Named)
	if err == nil && m.record == nil {
		m.record, err = s.adopt(ctx, *m.linked)
	}
	if err != nil {
		return nil, err
	}
	err = s.run.UpdateRecord(ctx, m.repo, m.record.ID, func(r *task.Record) { r.SetTaskState(request.As, false) })
	if err != nil {
		return nil, err
	}
	response := &FinishResponse{ID: m.record.ID, Path: text.Raw(m.path), TaskState: request.As, Results: []pass.Result{}}
	sharesACheckout := m.linked == nil && !m.record.Inconsistent()
	switch {
	case sharesACheckout && request.As.Ended(): // it has no folder to wait for
		response.Outcome = document.OutcomeOf(task.StoreOf(m.repo).Delete(m.record.ID))
	case m.linked != nil && policy.RemovesAtOnce(m.linked.Worktree.Settings, request.As):
		// Apply reads the record again, with the state that was just stored.
		plan := m.linked.Under(policy.Pass, m.linked.Pressure)
		response.Results = append(response.Results, s.passes.ApplyNow(ctx, plan, nil))
		response.Outcome = document.OutcomeOf(pass.FailuresOf(response.Results)...)
	}
	return response, nil
}
