package policy

import (
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/text"
)

// StaleLock is a `git worktree lock` that an agent wrote for a process which has ended.
// A lock that a person made is never one.
type StaleLock struct {
	Reason  string // as git has it
	Written time.Time
	// SessionEnded means that we held a lease for that process, so the lock is over with no wait.
	SessionEnded bool
}

// lockLapsesAt returns when the worktree's stale lock stops counting, or the zero time for never.
func (r Rules) lockLapsesAt(f Facts) time.Time {
	if f.StaleLock.SessionEnded {
		return r.Now
	}
	start := f.LastActivity
	if f.StaleLock.Written.After(start) {
		start = f.StaleLock.Written
	}
	return config.After(start, r.Settings.KeepStaleLock.At(r.Pressure))
}

// withoutLapsedLock takes a stale lock out of the findings once it has had its wait.
func (r Rules) withoutLapsedLock(f Facts) Facts {
	if f.StaleLock == nil {
		return f
	}
	if due := r.lockLapsesAt(f); due.IsZero() || due.After(r.Now) {
		return f
	}
	return f.Without(Locked)
}

// explainStaleLock adds to the verdict of a stale lock when it will lapse, or how to make it.
func (r Rules) explainStaleLock(f Facts, verdict Verdict) Verdict {
	if f.StaleLock == nil || verdict.Reason != Locked {
		return verdict
	}
	verdict.Due = r.lockLapsesAt(f)
	if verdict.Due.IsZero() {
		verdict.Next += "; or let such locks lapse: git config --global worktreeCare.keepStaleLock 3d"
	} else {
		verdict.Detail += "; it counts for " + text.FormatDuration(verdict.Due.Sub(r.Now)) + " more"
		verdict.Next += "; or wait for worktreeCare.keepStaleLock"
	}
	return verdict
}

// IsStaleGitLock reports whether a lock file, such as index.lock, is too old to be that of a running git.
// One that does run, and waits for an editor, keeps the worktree as a process.
func IsStaleGitLock(written, now time.Time) bool { return now.Sub(written) >= 24*time.Hour }
