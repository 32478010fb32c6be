package reclaim

import (
	"context"

	"worktree-care/internal/state"
)

// pathLock is the lock of a worktree's path, for which a full disk may have no room at first.
// Without it, only compiler output may be dropped.
type pathLock struct {
	engine *Engine
	path   string
	lock   *state.Lock
	err    error // why there is no lock
}

func (e *Engine) tryPathLock(ctx context.Context, path string, how waiting) *pathLock {
	lock, err := e.lockAndRecover(ctx, path, how)
	return &pathLock{engine: e, path: path, lock: lock, err: err}
}

// alreadyLocked stands for a lock that the caller has.
func alreadyLocked() *pathLock { return &pathLock{} }

// retry tries again, if the lock is still lacking.
func (h *pathLock) retry(ctx context.Context) error {
	if h.err != nil {
		h.lock, h.err = h.engine.lockAndRecover(ctx, h.path, noWait)
	}
	return h.err
}

func (h *pathLock) release() { h.lock.Release() }
