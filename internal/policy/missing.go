package policy

import (
	"strings"

	"worktree-care/internal/text"
)

// decideMissing is for a worktree whose folder is gone. Git's record of it may still hold staged work and commits.
func (r Rules) decideMissing(f Facts) Verdict {
	if !f.Has(Missing) {
		return KeepAsChanged("its folder")
	}
	stays := KeepBecause(Missing, f.Findings[Missing])
	if !r.wantsForgetting(f) {
		return stays
	}
	if r.recordNeedsForce(f) {
		return refuseWithoutForce(f, stays)
	}
	verdict, blocked := Blocker(Forgetting, r.Mode, f)
	switch {
	case blocked && r.Mode.AskedFor():
		return verdict
	case blocked:
		return stays
	}
	const detail = "its folder was gone; only git's record of it was left"
	return Verdict{Action: Remove, Reason: Missing, Finding: Finding{Detail: detail}}
}

// wantsForgetting has a pass wait as long as git would. A managed worktree stays in sight until it is removed by hand.
// Any other takes --force, since its folder may only have been moved, or be on a disk that is not mounted.
func (r Rules) wantsForgetting(f Facts) bool {
	managed := f.Task.RecordID != "" && !f.Task.Adopted
	switch r.Mode {
	case Pass:
		return !managed && f.LastActivity.Before(f.PruneBefore)
	case ByHand:
		return managed
	default:
		return r.Mode == Forced || r.Mode == ForRestore
	}
}

// DecideRecord is for the record of a managed worktree that git does not list.
func (r Rules) DecideRecord(f Facts) Verdict {
	stays, _ := Blocker(Removing, r.Mode, f)
	switch {
	case !r.Mode.AskedFor(), r.Mode == TrimNamed:
		return stays
	case r.recordNeedsForce(f):
		return refuseWithoutForce(f, stays)
	}
	const detail = "only its record was left to remove"
	return Verdict{Action: Remove, Reason: stays.Reason, Finding: Finding{Detail: detail}}
}

func (r Rules) recordNeedsForce(f Facts) bool {
	return r.Mode == ByHand && (f.Work == Local || f.Task.Corrupt)
}

func refuseWithoutForce(f Facts, stays Verdict) Verdict {
	rebuild := text.Command("recover", f.Task.RecordID)
	forget := text.Command("remove", "--force", f.Task.RecordID)
	return KeepBecause(stays.Reason, Finding{
		Detail: strings.TrimSuffix(stays.Detail+"; "+f.WorkDetail, "; "),
		Next:   "rebuild it with `" + rebuild + "`, or forget it: " + forget,
	})
}
