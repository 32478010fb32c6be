package proc

import (
	"context"
	"fmt"
	"time"
)

// Bounded gives up on work that is stuck in a system call, as on a dead network mount, where no
// context can reach it. Work that is given up on goes on unseen, so it must only read.
func Bounded[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took over %s", limit))
	defer cancel()
	var result T // only read once done has a value
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		select { // time for any child to be stopped
		case <-done:
		case <-time.After(grace + time.Second):
		}
		var zero T
		return zero, context.Cause(ctx)
	}
}
