package policy

import (
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/text"
)

// Mode is who is asking.
type Mode int

// The modes.
const (
	Pass       Mode = iota
	TrimOnly        // a pass that removes nothing
	ByHand          // `remove`
	Forced          // `remove --force`
	ForRestore      // a restore that needs the path of a missing worktree
	TrimAll         // `trim` with no name
	TrimNamed       // `trim WORKTREE`
)

// AskedFor reports whether the user asked for this very worktree, so that no wait applies.
func (m Mode) AskedFor() bool { return m != Pass && m != TrimOnly && m != TrimAll }

// Waits reports whether the waits, the tasks and the budget have a say.
func (m Mode) Waits() bool { return m == Pass || m == TrimOnly }

// Rules are the settings and circumstances of a decision.
type Rules struct {
	Settings config.Settings
	Pressure config.Pressure
	Mode     Mode
	Now      time.Time
}

// Decide applies the first rule that fits.
func (r Rules) Decide(f Facts) Verdict {
	verdict := r.decide(f)
	verdict = r.explainStaleLock(f, verdict)
	return r.offerStop(f, verdict)
}

func (r Rules) decide(f Facts) Verdict {
	f = r.withoutLapsedLock(f)
	if f.Has(Stray) {
		return r.decideStray(f)
	}
	if f.Has(Missing) || r.Mode == ForRestore {
		return r.decideMissing(f)
	}
	if f.Overrun.IsSet() && r.Mode.Waits() {
		return r.decideOverBudget(f)
	}
	return r.withoutLoss(f, r.decidePresent(f))
}

func (r Rules) decidePresent(f Facts) Verdict {
	if verdict, blocked := Blocker(Trimming, r.Mode, f); blocked {
		return verdict
	}
	if r.Mode == TrimAll || r.Mode == TrimNamed {
		return r.decideTrim(f)
	}
	if verdict, recent := r.byRecentUse(f); recent {
		return verdict
	}
	if verdict, blocked := Blocker(Removing, r.Mode, f); blocked {
		return r.trimOrKeep(f, verdict)
	}
	if verdict, fits := r.byTask(f); fits {
		return verdict
	}
	return r.byWork(f)
}

func (r Rules) byRecentUse(f Facts) (Verdict, bool) {
	wait := r.Settings.KeepRecent.At(r.Pressure)
	if r.Mode.AskedFor() || r.isOver(f.LastActivity, wait) || f.idleSinceTaskEnded() {
		return Verdict{}, false
	}
	used := "used " + r.ago(f.LastActivity)
	if f.FutureTime {
		used = "has a time in the future, first seen " + r.ago(f.LastActivity)
	}
	return r.keepUntil(Recent, used, "keepRecent", config.After(f.LastActivity, wait)), true
}

func (r Rules) byWork(f Facts) Verdict {
	if f.Work == "" {
		return KeepBecause(Unreadable, Finding{Detail: "the state of its work is not known"})
	}
	verdict := Verdict{Action: Remove, Reason: Reason(f.Work)}
	verdict.Detail = f.taskPrefix() + f.WorkDetail
	verdict.Items = f.LocalItems
	idle := "idle " + text.FormatDuration(r.Now.Sub(f.LastActivity))
	verdict.Brief = f.taskPrefix() + idle

	wait, key := r.waitForWork(f)
	switch {
	case r.Mode == ByHand && f.Work == Local:
		verdict.Action = Keep
	case r.Mode.AskedFor():
	case !r.isOver(f.LastActivity, wait):
		waiting := r.keepUntil(Waiting, verdict.Detail, key, config.After(f.LastActivity, wait))
		waiting.Items = verdict.Items
		waiting.Brief = verdict.Brief
		return r.trimOrKeep(f, waiting)
	case r.Mode == TrimOnly:
		return r.trimOrKeep(f, verdict)
	default:
		verdict.Detail += "; " + idle
	}
	return verdict
}

// waitForWork returns how long a worktree must be idle before it goes, and the config key that says so.
func (r Rules) waitForWork(f Facts) (wait time.Duration, key string) {
	switch f.Work {
	case Pushed, Empty:
		wait = r.Settings.KeepPushed.At(r.Pressure)
		key = "keepPushed"
	case Local:
		wait = r.Settings.KeepLocal.At(r.Pressure)
		key = "keepLocal"
	}
	if f.Task.Orphan {
		orphanWait := r.Settings.KeepOrphanTask.At(r.Pressure)
		if f.Work != Local || orphanWait > wait {
			return orphanWait, "keepOrphanTask"
		}
		return wait, key
	}
	keptForGood := f.Work == Local && wait == config.Never
	if f.idleSinceTaskEnded() && !keptForGood { // it has had keepDoneTask
		return 0, key
	}
	return wait, key
}

// trimOrKeep is for a worktree that must stay: its build output may still go.
func (r Rules) trimOrKeep(f Facts, verdict Verdict) Verdict {
	start := f.LastActivity
	waits := r.Settings.KeepBuildOutput
	if f.idleSinceTaskEnded() {
		start = f.Task.Ended
		waits = r.Settings.KeepTaskOutput
	}
	verdict.Action = Keep
	if f.HasBuildOutput && !r.Mode.AskedFor() && r.isOver(start, waits.At(r.Pressure)) {
		verdict.Action = Trim
	}
	return verdict
}

// isOver treats a start in the future, as after a clock was set back, as now.
func (r Rules) isOver(start time.Time, wait time.Duration) bool {
	return wait != config.Never && max(r.Now.Sub(start), 0) >= wait
}

func (r Rules) ago(then time.Time) string { return text.FormatDuration(r.Now.Sub(then)) + " ago" }

// keepUntil is the verdict during the wait that a config key sets. A zero due is never.
func (r Rules) keepUntil(reason Reason, detail, key string, due time.Time) Verdict {
	verdict := Verdict{Action: Keep, Reason: reason, Due: due, Brief: detail}
	if due.IsZero() {
		verdict.Detail = detail + "; kept for good"
		verdict.Next = "shorten worktreeCare." + key + ", or remove it by hand"
	} else {
		verdict.Detail = detail + "; kept for " + text.FormatDuration(due.Sub(r.Now)) + " more"
		verdict.Next = "wait for worktreeCare." + key + ", or remove it by hand"
	}
	return verdict
}
