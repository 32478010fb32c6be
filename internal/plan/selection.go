package plan

import (
	"time"

	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
)

// Selection picks the worktrees that fit all of its parts. The zero Selection picks all.
type Selection struct {
	Labels    task.Labels
	Unmanaged bool
	Merged    bool
	OlderThan *time.Duration // since the last use
}

// Narrows reports whether it may leave a worktree out.
func (s Selection) Narrows() bool { return s != Selection{} }

// byRecord reports whether it asks about records, which are known before any worktree is read.
func (s Selection) byRecord() bool { return s.Unmanaged || s.Labels != task.Labels{} }

// UsesFacts reports whether it asks about what only reading a worktree tells.
func (s Selection) UsesFacts() bool { return s.Merged || s.OlderThan != nil }

// picks takes nil for a worktree that has no record.
func (s Selection) picks(record *task.Managed) bool {
	if record == nil {
		return s.Labels == task.Labels{}
	}
	return !s.Unmanaged && record.Matches(s.Labels)
}

// PicksByFacts leaves out a worktree of which the fact is not known.
func (s Selection) PicksByFacts(a reclaim.Assessment) bool {
	facts := a.Worktree.Facts
	if s.Merged && facts.Work != policy.Finished {
		return false
	}
	if s.OlderThan == nil {
		return true
	}
	known := a.Worktree.Err == nil && !facts.LastActivity.IsZero()
	return known && max(time.Since(facts.LastActivity), 0) >= *s.OlderThan
}
