package policy

import "time"

// Action is what a verdict says to do.
type Action string

// The actions.
const (
	Keep   Action = "keep"
	Trim   Action = "trim"
	Remove Action = "remove"
)

// Reason names the rule that decided.
type Reason string

// The reasons that come from the facts. The values of Work are reasons too.
const (
	Missing     Reason = "missing"
	Broken      Reason = "broken"
	Unreadable  Reason = "unreadable"
	OtherUser   Reason = "other-user"
	Locked      Reason = "locked"
	Kept        Reason = "kept"
	Base        Reason = "base"
	Operation   Reason = "operation"
	Session     Reason = "session"
	Process     Reason = "process"
	Recent      Reason = "recent"
	Nested      Reason = "nested"
	Submodule   Reason = "submodule"
	Mount       Reason = "mount"
	Unborn      Reason = "unborn"
	TooLarge    Reason = "too-large"
	Undeletable Reason = "undeletable"
	Task        Reason = "task"
	Attached    Reason = "attached"
	Waiting     Reason = "waiting"
	NoGain      Reason = "no-gain"
	Stray       Reason = "stray"
)

// The reasons that come up only while a command works.
const (
	PreRemoveFailed Reason = "pre-remove"
	Enough          Reason = "enough"    // --free has its bytes
	Unticked        Reason = "unticked"  // the user did not pick it
	Requested       Reason = "requested" // `archive` or `trim` was asked for
	NoOutput        Reason = "no-output" // `trim` found nothing to take
)

// IsTrouble reports whether the reason is a fault that someone should mend, and not the policy at work.
func (r Reason) IsTrouble() bool {
	return r == Unreadable || r == Broken || r == Undeletable || r == PreRemoveFailed
}

// IsWait reports whether the reason is only that the worktree has not been idle for long enough.
func (r Reason) IsWait() bool { return r == Recent || r == Waiting }

// Verdict is a decision with its explanation.
type Verdict struct {
	Action Action
	Reason Reason
	Finding
	Due time.Time // when the passing of time alone changes it; zero if it does not
	// Brief is the Detail without the state of the work and the wait. It is "" where that is the Detail itself.
	Brief string
	// Budget is the config key of the budget that has shortened its waits, or "".
	Budget string
	// KeepsDependencies is set for a trim that takes only compiler output.
	KeepsDependencies bool
}

// KeepBecause is the verdict for a worktree that something stops from going.
func KeepBecause(reason Reason, finding Finding) Verdict {
	return Verdict{Action: Keep, Reason: reason, Finding: finding}
}

// Forgets reports whether the verdict removes a worktree of which only git's record is left.
func (v Verdict) Forgets() bool { return v.Action == Remove && v.Reason == Missing }

// KeepAsEnough is for a worktree that could go, once --free has its bytes.
func KeepAsEnough() Verdict {
	return KeepBecause(Enough, Finding{Detail: "enough was freed without it"})
}

// KeepAsUnticked is for a worktree that the user did not pick.
func KeepAsUnticked() Verdict {
	return KeepBecause(Unticked, Finding{Detail: "it was not ticked"})
}

// KeepAsDeselected is for a worktree that flags such as --older-than selected, and that no longer fits them.
func KeepAsDeselected() Verdict {
	return KeepBecause(Recent, Finding{
		Detail: "it was used after it was selected",
		Next:   "name it, if it is to go all the same",
	})
}

// KeepAsChanged is for work that was undone because something wrote meanwhile.
func KeepAsChanged(what string) Verdict {
	return KeepBecause(Recent, Finding{
		Detail: what + " changed during the removal, which was undone",
		Next:   "run the command again once nothing writes there",
	})
}
