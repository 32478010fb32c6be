package policy

import (
	"worktree-care/internal/text"
)

// Holder is a process that holds something in a worktree.
type Holder struct {
	PID  int
	Name string
}

// ToStop returns the processes that a removal in that mode ends first.
func ToStop(mode Mode, f Facts) []Holder {
	if !f.StopAsked || (mode != ByHand && mode != Forced) {
		return nil
	}
	return f.Findings[Process].Stoppable
}

func stoppedFirst(mode Mode, f Facts) bool { return len(ToStop(mode, f)) > 0 }

// offerStop adds `remove --stop` to the verdict of a worktree in use, if that would take it.
func (r Rules) offerStop(f Facts, verdict Verdict) Verdict {
	if verdict.Reason != Process {
		return verdict
	}
	f.StopAsked = true
	var command string
	switch {
	case r.in(ByHand).decide(f).Action == Remove:
		command = text.Command("remove", "--stop", f.Path)
	case r.in(Forced).decide(f).Action == Remove:
		command = text.Command("remove", "--stop", "--force", f.Path)
	default:
		return verdict
	}
	verdict.Next += "; or have them ended and the worktree removed: " + command
	return verdict
}
