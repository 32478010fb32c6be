package policy

import (
	"time"

	"worktree-care/internal/config"
)

// Offers returns the modes in which the picker may offer to act on a worktree, the mildest first:
// what a pass would do, and what only a wait stands in the way of.
func (r Rules) Offers(f Facts) []Mode {
	var offers []Mode
	if r.in(TrimOnly).Decide(f).Action == Trim {
		offers = append(offers, TrimOnly)
	} else if r.in(TrimNamed).Decide(f).Action == Trim {
		offers = append(offers, TrimNamed)
	}
	if r.Decide(f).Action == Remove {
		return append(offers, r.Mode)
	}
	byHand := ByHand
	if r.in(ByHand).Decide(f).Reason == Reason(Local) {
		byHand = Forced
	}
	if r.Mode == Pass && r.in(byHand).Decide(f).Action == Remove {
		offers = append(offers, byHand)
	}
	return offers
}

func (r Rules) in(mode Mode) Rules {
	r.Mode = mode
	return r
}

// DecidePicked is Decide for a worktree that the user picked from a list. Any use since then keeps it.
func (r Rules) DecidePicked(listed, now Facts) Verdict {
	if now.LastActivity.After(listed.LastActivity) {
		return KeepBecause(Recent, Finding{Detail: "it was used after the list was drawn", Next: "pick it again"})
	}
	return r.Decide(now)
}

// DecideAfterOwnChange is Decide for a worktree that we, or preRemove, have just written in. Every
// guard applies again, but that write is neither a sign of life nor new work.
func (r Rules) DecideAfterOwnChange(before, after Facts) Verdict {
	after.LastActivity = before.LastActivity
	after.Work = before.Work
	after.Overrun = before.Overrun
	return r.Decide(after)
}

// TrimsInstead reports whether a worktree is trimmed after its removal has failed, or after preRemove has refused.
func (r Rules) TrimsInstead(f Facts, refused bool) bool {
	// A command that refuses may know of a use that we cannot see, which a day with no write makes unlikely.
	if r.Mode != Pass || (refused && !r.isOver(f.LastActivity, 24*time.Hour)) {
		return false
	}
	return r.in(TrimOnly).Decide(f).Action == Trim
}

// DeletesBranch reports whether a removal takes the worktree's branch too.
func DeletesBranch(s config.Settings, f Facts) bool {
	if f.Task.BorrowsBranch {
		return false
	}
	return (s.DeleteBranch && f.Work == Finished) || (s.DeleteEmptyBranch && f.EmptyBranch)
}

// Worth orders worktrees for --free, so that work which exists only here goes last.
func Worth(work Work) int {
	switch work {
	case Local:
		return 2
	case Pushed, Empty:
		return 1
	default:
		return 0
	}
}
