package reclaim

import (
	"context"

	"worktree-care/internal/state"
)

// hold is the lock of a worktree's path, for which a full disk may have no room at first.
// Without it, only compiler output may be dropped.
type hold struct {
	engine *Engine
	path   string
	lock   *state.Lock
	err    error // why there is no lock
}

func (e *Engine) tryToHold(ctx context.Context, path string, how waiting) *hold {
	lock, err := e.lockAndRecover(ctx, path, how)
	return &hold{engine: e, path: path, lock: lock, err: err}
}

// alreadyHeld stands for a lock that the caller has.
func alreadyHeld() *hold { return &hold{} }

// insist tries again, if the lock is still lacking.
func (h *hold) insist(ctx context.Context) error {
	if h.err != nil {
		h.lock, h.err = h.engine.lockAndRecover(ctx, h.path, noWait)
	}
	return h.err
}

func (h *hold) release() { h.lock.Release() }
