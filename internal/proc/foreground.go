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
	// If this is set, every process that the command left behind ends with it, but the one whose pid it returns.
	EndStraysBut func() int
}

// StopSignals are those that ask us to stop. One that our caller ignores, as nohup does, stays
// ignored, for us and for a guest.
func StopSignals() []os.Signal {
	return append(slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)
}

// Run waits for the command and returns its exit code as a shell would: 128 plus a fatal
// signal, or, with an error, 127 if there is no such command and 126 if it cannot be run.
// No other child of ours may be running, since all are reaped here.
func (g ForegroundCommand) Run() (int, error) {
	signals, children := make(chan os.Signal, 16), make(chan os.Signal, 1)
	signal.Notify(signals, append(StopSignals(), syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2)...)
	signal.Notify(children, syscall.SIGCHLD)
	defer signal.Stop(children)
	defer signal.Stop(signals)
	// It stays in our process group, so that the shell's job control works on both.
	cmd := exec.Command(g.Args[0], g.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.Dir, g.Env, os.Stdin, g.Stdout, os.Stderr
	strays := family{}
	var watch <-chan time.Time
	if g.EndStraysBut != nil {
		defer strays.end(g.EndStraysBut)
		if cmd.SysProcAttr = tiedToUs(); !adoptOrphans() {
			watch = time.Tick(200 * time.Millisecond)
		}
	}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return 127, err
	} else if err != nil {
		return 126, err
	}
	for {
		select {
		case <-watch:
			strays.update(g.EndStraysBut())
		case sig := <-signals:
			// The terminal has sent it these already, and to many programs a second Ctrl-C means "quit".
			if typed := sig == syscall.SIGINT || sig == syscall.SIGQUIT; !typed || !inForeground() {
				_ = cmd.Process.Signal(sig)
			}
		case <-children:
			if code, ended := reap(cmd.Process.Pid); ended {
				return code, cmd.Process.Release()
			}
		}
	}
}

// reap collects every child that has ended, adopted ones too, and reports whether pid was among them.
func reap(pid int) (code int, ended bool) {
	for {
		var status syscall.WaitStatus
		switch child, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil); {
		case child <= 0:
			return code, ended
		case child == pid:
			code, ended = exitCode(status), true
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

// Find returns the path of a program on PATH, or "".
func Find(name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	return path
}
