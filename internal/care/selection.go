package care

import (
	"worktree-care/internal/task"
)

// Selection picks worktrees by their records. The zero Selection picks all.
type Selection struct {
	Labels    Labels
	Unmanaged bool
}

func (s Selection) narrows() bool { return s != Selection{} }

// picks takes nil for a worktree that has no record.
func (s Selection) picks(record *task.Managed) bool {
	if record == nil {
		return s.Labels == Labels{}
	}
	return !s.Unmanaged && record.Matches(s.Labels)
}
