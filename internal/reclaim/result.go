package reclaim

import (
	"errors"

	"worktree-care/internal/archive"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
)

// Reasons that arise while acting, not from the policy.
const (
	// PreRemoveFailed keeps a worktree whose worktreeCare.preRemove command failed.
	PreRemoveFailed policy.Reason = "pre-remove"
	// Enough keeps a worktree that could go, once --free has its bytes.
	Enough policy.Reason = "enough"
	// Unticked keeps a worktree that the user did not pick.
	Unticked policy.Reason = "unticked"
)

// Result is what happened to one worktree. Its verdict is the last one reached.
type Result struct {
	Item
	Freed         int64
	Archive       *archive.Archive
	BranchDeleted bool
	Stopped       bool  // it was to go, and a guard kept it at the last moment
	Failure       error // the work was tried and went wrong
}

// Planned is the result that acting on the item's verdict would have.
func Planned(it Item) Result { return Result{Item: it, Freed: it.Reclaimable()} }

// Declined is the item as one that the user wants kept.
func Declined(it Item) Item {
	return kept(it, Unticked, policy.Finding{Detail: "it was not ticked"}).Item
}

func kept(it Item, reason policy.Reason, finding policy.Finding) Result {
	it.Verdict = policy.Verdict{Action: policy.Keep, Reason: reason, Finding: finding}
	return Result{Item: it}
}

// guardError is a guard that stopped work which had begun.
type guardError struct {
	reason policy.Reason
	policy.Finding
}

func (g guardError) Error() string { return g.Detail }

func changedError(what string) error {
	return guardError{policy.Recent, policy.Finding{
		Detail: what + " changed during the removal, which was undone", Next: "run the command again once nothing writes there",
	}}
}

// stopped is the result for a worktree that stays because of err.
func stopped(it Item, err error) Result {
	if guard, ok := errors.AsType[guardError](err); ok {
		return kept(it, guard.reason, guard.Finding)
	}
	switch {
	case errors.Is(err, state.ErrBusy):
		return kept(it, policy.Process, policy.Finding{Detail: err.Error(), Next: "wait for that to end"})
	case errors.Is(err, errGone):
		return kept(it, policy.Missing, policy.Finding{Detail: err.Error(), Next: "see what happened: git worktree-care log"})
	}
	it.Verdict.Action = policy.Keep
	return Result{Item: it, Failure: err}
}
