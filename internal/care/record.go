package care

import (
	"context"

	"worktree-care/internal/fault"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Record is the record of a managed worktree.
type Record struct {
	ID        string              `json:"id"`
	State     task.State          `json:"state"`
	Detail    *text.Raw           `json:"detail"`
	Mode      *text.Raw           `json:"mode"`
	Owned     bool                `json:"owned"`
	Branch    *text.Raw           `json:"branch"`
	Base      *text.Raw           `json:"base"`
	Target    *text.Raw           `json:"target"`
	Task      *text.Raw           `json:"task"`
	Ticket    *text.Raw           `json:"ticket"`
	Workspace *text.Raw           `json:"workspace"`
	TaskState *TaskState          `json:"task_state"`
	Roots     map[string]text.Raw `json:"roots"`
	Conflicts []text.Raw          `json:"conflicts"`
	Created   Time                `json:"created"`
	Ended     Time                `json:"ended"`

	// StoredTaskState is set by `finish` even where there is no task or ticket.
	StoredTaskState TaskState `json:"-"`
}

func recordOf(m *task.Managed) *Record {
	if m == nil {
		return nil
	}
	record := &Record{
		ID:              m.ID,
		State:           m.State,
		Detail:          text.OrNil(m.Trouble),
		Mode:            text.OrNil(string(m.Mode)),
		Owned:           m.Owned,
		Branch:          text.OrNil(string(m.Branch)),
		Base:            text.OrNil(string(m.Base)),
		Target:          text.OrNil(string(m.Target)),
		Task:            text.OrNil(string(m.Task)),
		Ticket:          text.OrNil(string(m.Ticket)),
		Workspace:       text.OrNil(string(m.Workspace)),
		Roots:           map[string]text.Raw{},
		Conflicts:       append([]text.Raw{}, m.Conflicts...),
		Created:         Time{m.Created},
		Ended:           Time{m.Ended},
		StoredTaskState: m.TaskState,
	}
	if m.HasTask() {
		record.TaskState = &m.TaskState
	}
	for _, root := range m.Roots {
		record.Roots[string(root.Name)] = root.Path
	}
	return record
}

// managed is the record that a command is about.
type managed struct {
	repo    *inventory.Repository
	record  *task.Managed // nil only from findWithRecord
	path    string
	verdict policy.Verdict
	linked  *reclaim.Assessment // nil if git lists no worktree for it
}

// findManaged refuses a worktree that has no record. Verb is the command.
func (s *Service) findManaged(ctx context.Context, named Named, verb string) (managed, error) {
	m, err := s.findWithRecord(ctx, named)
	if err == nil && m.record == nil {
		return m, fault.Refused("unmanaged", "%s has no record, so there is nothing to %s", text.Tilde(m.path), verb).
			Next("take it under management first: %s", text.Command("new", "--attach", m.path))
	}
	return m, err
}

// findWithRecord finds a worktree, and its record if it has one.
func (s *Service) findWithRecord(ctx context.Context, named Named) (managed, error) {
	t, err := s.findNamed(ctx, named)
	if err != nil {
		return managed{}, err
	}
	if t.lost != nil {
		verdict := s.assessRecord(t.repo, t.lost, policy.Pass).verdict
		return managed{repo: t.repo, record: t.lost, path: t.path(), verdict: verdict}, nil
	}
	found, err := s.surveyTargets(ctx, policy.ByHand, t)
	if err != nil {
		return managed{}, err
	}
	a := found.linked[0]
	return managed{repo: t.repo, record: a.Record, path: t.path(), verdict: a.Verdict, linked: &a}, nil
}

func (s *Service) updateRecord(
	ctx context.Context,
	repo *inventory.Repository,
	id string,
	change func(*task.Record),
) error {
	return recordsOf(repo).Update(ctx, s.dirs, id, change)
}
