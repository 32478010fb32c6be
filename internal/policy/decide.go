package policy

import (
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/text"
)

var (
	// untouchable rows forbid any change.
	untouchable = []Reason{Missing, Broken, Unreadable, OtherUser, Locked, Kept, Base, Operation, Session, Process}
	// unremovable rows allow a trim.
	unremovable = []Reason{Nested, Submodule, Mount, Unborn, TooLarge, Undeletable}
)

// Rules are the settings and circumstances of a decision.
type Rules struct {
	Settings config.Settings
	Pressure config.Pressure
	Mode     Mode
	Now      time.Time
}

// Decide applies the first row of the policy that fits.
func (r Rules) Decide(f Facts) Verdict {
	for _, reason := range untouchable {
		if reason == OtherUser && r.byHand() && !f.OthersRepository {
			continue
		}
		if finding, found := f.Findings[reason]; found {
			return Verdict{Action: Keep, Reason: reason, Finding: finding}
		}
	}
	if wait := r.Settings.KeepRecent.At(r.Pressure); !r.byHand() && !r.over(f.LastActivity, wait) && !f.restingSinceEnd() {
		return r.recent(f, wait)
	}
	for _, reason := range unremovable {
		if finding, found := f.Findings[reason]; found && (reason != TooLarge || r.Mode != Forced) {
			return r.trimOrKeep(f, Verdict{Reason: reason, Finding: finding})
		}
	}
	if v, fits := r.byTask(f); fits {
		return v
	}
	return r.byWork(f)
}

func (r Rules) byHand() bool { return r.Mode == ByHand || r.Mode == Forced }

// over treats a start in the future, as after a clock was set back, as now.
func (r Rules) over(start time.Time, wait time.Duration) bool {
	return wait != config.Never && max(r.Now.Sub(start), 0) >= wait
}

func (r Rules) until(due time.Time) string {
	if due.IsZero() {
		return "kept for good"
	}
	return "kept for " + text.FormatDuration(due.Sub(r.Now)) + " more"
}

// waitOut says what ends the wait that a key sets.
func waitOut(key string, due time.Time) string {
	if due.IsZero() {
		return "shorten worktreeCare." + key + ", or remove it by hand"
	}
	return "wait for worktreeCare." + key + ", or remove it by hand"
}

func (r Rules) recent(f Facts, wait time.Duration) Verdict {
	due := config.After(f.LastActivity, wait)
	used := "used " + text.FormatDuration(r.Now.Sub(f.LastActivity)) + " ago"
	if f.FutureTime {
		used = "has a time in the future, first seen " + text.FormatDuration(r.Now.Sub(f.LastActivity)) + " ago"
	}
	return Verdict{Action: Keep, Reason: Recent, Due: due, Finding: Finding{
		Detail: used + "; " + r.until(due),
		Next:   waitOut("keepRecent", due),
	}}
}

func (r Rules) byWork(f Facts) Verdict {
	v := Verdict{Action: Remove, Reason: Reason(f.Work), Finding: Finding{Detail: f.WorkDetail, Items: f.LocalItems}}
	var wait time.Duration
	var key string
	switch f.Work {
	case Finished:
	case Pushed, Empty:
		wait, key = r.Settings.KeepPushed.At(r.Pressure), "keepPushed"
	case Local:
		wait, key = r.Settings.KeepLocal.At(r.Pressure), "keepLocal"
	default:
		return Verdict{Action: Keep, Reason: Unreadable, Finding: Finding{Detail: "the state of its work is not known"}}
	}
	switch {
	case f.Task.Orphan:
		v.Detail = "no known task; " + v.Detail
		if orphanWait := r.Settings.KeepOrphanTask.At(r.Pressure); f.Work != Local || orphanWait > wait {
			wait, key = orphanWait, "keepOrphanTask"
		}
	case f.restingSinceEnd():
		v.Detail = "task " + string(f.Task.State) + "; " + v.Detail
		if f.Work != Local || wait != config.Never { // it has had keepDoneTask
			wait = 0
		}
	}
	switch {
	case r.Mode == ByHand && f.Work == Local:
		v.Action = Keep
	case r.byHand():
	case !r.over(f.LastActivity, wait):
		v.Reason, v.Due = Waiting, config.After(f.LastActivity, wait)
		v.Detail += "; " + r.until(v.Due)
		v.Next = waitOut(key, v.Due)
		return r.trimOrKeep(f, v)
	case r.Mode == TrimOnly:
		return r.trimOrKeep(f, v)
	default:
		v.Detail += "; idle " + text.FormatDuration(r.Now.Sub(f.LastActivity))
	}
	return v
}

func (r Rules) trimOrKeep(f Facts, v Verdict) Verdict {
	v.Action = Keep
	start, waits := f.LastActivity, r.Settings.KeepBuildOutput
	if f.restingSinceEnd() {
		start, waits = f.Task.Ended, r.Settings.KeepTaskOutput
	}
	if f.HasBuildOutput && !r.byHand() && r.over(start, waits.At(r.Pressure)) {
		v.Action = Trim
	}
	return v
}

// DeletesBranch reports whether a removal takes the worktree's branch too.
func DeletesBranch(s config.Settings, work Work) bool { return s.DeleteBranch && work == Finished }
