package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ForegroundCommand is a user's command, which gets our terminal and our signals.
type ForegroundCommand struct {
	Args   []string
	Dir    string
	Env    []string
	Stdout *os.File
	// If this is set, the processes that the command left behind end with it. It is told of each that has started
	// a session of its own, and is spared: that may be an editor, or a server that others use by now.
	Spared func(pid int, name string)
}

// StopSignals are those that ask us to stop. One that our caller ignores, as nohup does, stays
// ignored, for us and for a ForegroundCommand.
func StopSignals() []os.Signal {
	signals := slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGHUP}, signal.Ignored)
	return append(signals, syscall.SIGTERM)
}

// Run waits for the command and returns its exit code as a shell would: 128 plus a fatal
// signal, or, with an error, 127 if there is no such command and 126 if it cannot be run.
// With Spared, this process adopts orphans and reaps every child, so no Job may run meanwhile.
func (c ForegroundCommand) Run() (int, error) {
	signals := make(chan os.Signal, 16)
	children := make(chan os.Signal, 1)
	signal.Notify(signals, append(StopSignals(), syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2)...)
	signal.Notify(children, syscall.SIGCHLD)
	defer signal.Stop(children)
	defer signal.Stop(signals)
	// It stays in our process group, so that the shell's job control works on both.
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = c.Env
	cmd.Stdin = os.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = os.Stderr

	strays := descendants{}
	adopting := false
	var poll <-chan time.Time // stays nil, and so never fires, unless strays must be watched for
	if c.Spared != nil {
		defer strays.end(c.Spared)
		cmd.SysProcAttr = tiedToUs()
		adopting = adoptOrphans()
		if !adopting {
			poll = time.Tick(200 * time.Millisecond)
		}
	}

	err := cmd.Start()
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return 127, err
	}
	if err != nil {
		return 126, err
	}
	waitFor := cmd.Process.Pid
	if adopting { // orphans that end would stay zombies, and we do not know their pids
		waitFor = anyChild
	}
	for {
		select {
		case <-poll:
			strays.update()
		case sig := <-signals:
			// The terminal has sent it a typed signal already, and to many programs a second Ctrl-C means "quit".
			typed := sig == syscall.SIGINT || sig == syscall.SIGQUIT
			if !typed || !inForeground() {
				_ = cmd.Process.Signal(sig)
			}
		case <-children:
			if code, ended := reap(waitFor, cmd.Process.Pid); ended {
				return code, cmd.Process.Release()
			}
		}
	}
}

// anyChild stands for every child in a call of wait4.
const anyChild = -1

// reap collects the child waitFor, or with anyChild all children, that have ended.
// It reports whether pid was among them.
func reap(waitFor, pid int) (code int, ended bool) {
	for {
		var status syscall.WaitStatus
		child, _ := syscall.Wait4(waitFor, &status, syscall.WNOHANG, nil)
		if child <= 0 {
			return code, ended
		}
		if child == pid {
			code = exitCode(status)
			ended = true
		}
	}
}

func inForeground() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && int32(group) == int32(syscall.Getpgrp())
}
