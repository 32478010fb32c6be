package proc

import (
	"context"
	"slices"
	"syscall"
	"time"
)

// Terminate sends SIGTERM, and reports whether the process was there to get it.
func Terminate(pid int) bool {
	return pid > 0 && syscall.Kill(pid, syscall.SIGTERM) == nil
}

// AwaitEnd returns once the processes have ended, or after a few seconds.
func AwaitEnd(ctx context.Context, pids []int) {
	const patience = 5 * time.Second
	deadline := time.Now().Add(patience)
	for slices.ContainsFunc(pids, Alive) && ctx.Err() == nil && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
}
