package document

import (
	"worktree-care/internal/policy"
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
	TaskState *policy.TaskState   `json:"task_state"`
	Roots     map[string]text.Raw `json:"roots"`
	Conflicts []text.Raw          `json:"conflicts"`
	Created   Time                `json:"created"`
	Ended     Time                `json:"ended"`

	// StoredTaskState is set by `finish` even where there is no task or ticket.
	StoredTaskState policy.TaskState `json:"-"`
}

// RecordOf gives nil for nil.
func RecordOf(m *task.Managed) *Record {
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
