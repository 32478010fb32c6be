package task

import (
	"slices"
	"time"

	"worktree-care/internal/git"
)

// SweepAdopted deletes the adopted records whose worktree was removed by other means.
func (s Store) SweepAdopted(worktrees []git.Worktree) error {
	all, err := s.All()
	if err != nil {
		return err
	}
	for _, m := range all {
		// A new record may be about to be tied to its worktree.
		if !m.Adopted || time.Since(m.Created) < time.Hour {
			continue
		}
		if slices.ContainsFunc(worktrees, func(w git.Worktree) bool { return RecordIDOf(w) == m.ID }) {
			continue
		}
		if err := s.Delete(m.ID); err != nil {
			return err
		}
	}
	return nil
}
