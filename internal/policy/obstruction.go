package policy

// StaleLocked is the cause of a Hold by the lock of a dead agent. Its verdict says Locked.
const StaleLocked Reason = "stale-lock"

// Obstruction is what keeps a worktree on the disk, and what it takes to remove it by hand.
type Obstruction struct {
	Cause Reason
	// First are the findings that the user must deal with, since no flag gets past them.
	First []Verdict

	NeedsForce     bool
	NeedsStop      bool // a process is using it
	NeedsLockLapse bool
}

// ObstructionOf takes the verdict of a pass that does not remove the worktree. A use is named as the cause before
// all else, and a guard before a wait, which would end with the guard still there.
func (r Rules) ObstructionOf(f Facts, verdict Verdict) Obstruction {
	var hold Obstruction
	f = r.withoutLapsedLock(f)
	step := Removing
	if f.Has(Missing) {
		step = Forgetting
	}
	for {
		blocker, blocked := Blocker(step, Forced, f)
		if !blocked {
			break
		}
		hold.add(blocker, f)
		f = f.Without(blocker.Reason)
	}
	byHand := r.in(ByHand).Decide(f)
	hold.NeedsForce = byHand.Action != Remove
	switch {
	case hold.Cause != "":
	case hold.NeedsForce && byHand.Reason != Reason(Local):
		hold.Cause = byHand.Reason
	default:
		hold.Cause = verdict.Reason
	}
	return hold
}

func (h *Obstruction) add(blocker Verdict, f Facts) {
	cause := blocker.Reason
	switch {
	case cause == Locked && f.StaleLock != nil:
		cause = StaleLocked
		h.NeedsLockLapse = true
	case cause == Process && len(blocker.Stoppable) > 0:
		h.NeedsStop = true
	default:
		h.First = append(h.First, blocker)
	}
	isUse := cause == Session || cause == Process
	if h.Cause == "" || (isUse && h.Cause != Session) {
		h.Cause = cause
	}
}
