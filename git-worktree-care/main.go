// Command git-worktree-care makes a machine clean up after its coding agents.
//
// Whatever changes the whole process, such as its signals, priority and environment, is done here.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"worktree-care/internal/cli"
	"worktree-care/internal/proc"
)

func main() {
	keepMemoryLow()
	// Without this, `clean | head` would kill a removal half way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), proc.StopSignals()...)
	code := cli.Main(ctx, os.Args[1:], process{})
	stop()
	os.Exit(code)
}

// process implements cli.Process.
type process struct{}

func (process) BecomePass(detach bool) error {
	if detach {
		proc.Detach()
	}
	proc.Yield()
	return os.Setenv("WORKTREE_CARE_PASS", "1")
}
