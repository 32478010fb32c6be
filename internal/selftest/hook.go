package selftest

import (
	"context"
	"errors"
	"time"

	"worktree-care/internal/setup"
	"worktree-care/internal/state"
)

// tryHook runs the hook before its time and after. An hour is more than any disk's clock should be off by.
func (s *scratch) tryHook(ctx context.Context) error {
	dirs := state.Dirs{Home: s.home, Data: s.home + "/hook", State: s.home + "/hook"}
	early, err := setup.TryHook(ctx, dirs, time.Now().Add(time.Hour))
	if err != nil {
		return err
	}
	if early {
		return errors.New("a hook is due an hour too soon")
	}
	due, err := setup.TryHook(ctx, dirs, time.Now().Add(-time.Hour))
	if err == nil && !due {
		return errors.New("a hook is still not due an hour after its time")
	}
	return err
}
