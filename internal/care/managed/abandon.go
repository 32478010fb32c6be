package managed

import (
	"context"

	"worktree-care/internal/fault"
	"worktree-care/internal/policy"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// AbandonResponse names the archive of the task that was given up.
type AbandonResponse struct {
	Archive   string           `json:"archive"`
	ID        string           `json:"id"`
	Path      text.Raw         `json:"path"`
	TaskState policy.TaskState `json:"task_state"`
}

// Abandon archives a worktree, releases its leases and cancels its task.
func (s *Service) Abandon(ctx context.Context, request ArchiveRequest) (*AbandonResponse, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	m, err := s.findWithRecord(ctx, request.Named)
	if err != nil {
		return nil, err
	}
	if m.record != nil && (m.record.Err != nil || m.linked == nil) {
		const message = "%s has no worktree and record to archive: %s"
		return nil, fault.Refused(string(m.record.State), message, m.record.ID, m.verdict.Detail).Next("%s", m.verdict.Next)
	}
	written, err := s.archiveAndRelease(ctx, m.repo, m.linked.Worktree.Worktree, request.Force)
	if err != nil {
		return nil, err
	}
	if m.record == nil { // only now, so that a refusal changes nothing
		if m.record, err = s.adopt(ctx, *m.linked); err != nil {
			return nil, err
		}
	}
	err = s.run.UpdateRecord(ctx, m.repo, m.record.ID, func(r *task.Record) {
		r.State = task.Archived
		r.StateHead = written.Head
		r.SetTaskState(policy.TaskCancelled, false)
	})
	if err != nil {
		return nil, err
	}
	return &AbandonResponse{
		Archive:   written.ID,
		ID:        m.record.ID,
		Path:      text.Raw(m.path),
		TaskState: policy.TaskCancelled,
	}, nil
}
