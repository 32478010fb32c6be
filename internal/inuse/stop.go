package inuse

import (
	"slices"

	"worktree-care/internal/proc"
)

// ToStop returns the uses whose processes must end for the folders to be free. It returns none if that would
// not do, because some user is another user's, is part of this command, or only names a path.
func (s *Snapshot) ToStop(dirs ...string) []Use {
	if s.Hidden != nil {
		return nil
	}
	var holders, namers []Use
	for _, use := range s.Processes(dirs...) {
		switch {
		case use.inOurPipeline || proc.IsAncestorOrSelf(use.PID):
			return nil
		case use.OnlyNamed:
			namers = append(namers, use)
		case proc.IsOurUsers(use.PID):
			holders = append(holders, use)
		default:
			return nil
		}
	}
	// A wrapper, such as `timeout 60 make -C PATH`, gets no signal, and ends with what it started.
	for _, namer := range namers {
		startedByIt := func(holder Use) bool { return proc.RunsUnder(holder.PID, namer.PID) }
		if !slices.ContainsFunc(holders, startedByIt) {
			return nil
		}
	}
	return holders
}
