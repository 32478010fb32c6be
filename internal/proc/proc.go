// Package proc is the only package that starts processes.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// ErrNotFound is wrapped by the error for a program that is not on PATH.
var ErrNotFound = exec.ErrNotFound

// grace is how long a process has to clean up after SIGTERM.
const grace = 2 * time.Second

// Job is a process that works for us, away from the terminal.
type Job struct {
	Name    string // what errors call it
	Args    []string
	Dir     string
	Env     []string // nil for our own
	Stdin   io.Reader
	Stdout  io.Writer
	Timeout time.Duration
}

type uninterruptible struct{}

// Uninterruptible is for jobs that do harm when half done: they run on if we are interrupted or killed.
func Uninterruptible(ctx context.Context) context.Context {
	return context.WithValue(context.WithoutCancel(ctx), uninterruptible{}, true)
}

// ExitError is a process that ran and failed.
type ExitError struct {
	Name   string
	Code   int
	Stderr string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("%s exited with %d", e.Name, e.Code)
	}
	return fmt.Sprintf("%s exited with %d: %s", e.Name, e.Code, e.Stderr)
}

// ExitedWith reports whether err is a process that ended with the given code.
func ExitedWith(err error, code int) bool {
	exit, ok := errors.AsType[*ExitError](err)
	return ok && exit.Code == code
}

// Shell gives the arguments that run a user's configured command as git runs an alias:
// the words follow it as arguments, and are never read as shell code.
func Shell(script string, words ...string) []string {
	if len(words) > 0 {
		script += ` "$@"`
	}
	return append([]string{"/bin/sh", "-c", script, "sh"}, words...)
}

// Run waits for the job. When time is up or ctx ends, its whole process group is stopped.
func (j Job) Run(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, j.Timeout)
	defer cancel()
	var stderr tail
	cmd := exec.CommandContext(bounded, j.Args[0], j.Args[1:]...)
	cmd.Dir = j.Dir
	cmd.Env = j.Env
	cmd.Stdin = j.Stdin
	cmd.Stdout = j.Stdout
	cmd.Stderr = &stderr
	cmd.SysProcAttr = ownGroup()
	if ctx.Value(uninterruptible{}) != nil { // it must outlive us if we are killed
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	}
	var killTimer *time.Timer
	// SIGTERM first, on which git removes its lock files.
	cmd.Cancel = func() error {
		killTimer = time.AfterFunc(grace, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	// At low priority on a busy machine, we ourselves can be seconds late in reading output.
	cmd.WaitDelay = grace
	if j.Stdout != nil {
		cmd.WaitDelay += min(j.Timeout, time.Minute)
	}
	err := cmd.Run()
	if killTimer != nil {
		killTimer.Stop()
	}
	if err != nil && bounded.Err() != nil {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return fmt.Errorf("%s took over %s", j.Name, j.Timeout)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, _ := exit.Sys().(syscall.WaitStatus)
		return &ExitError{Name: j.Name, Code: exitCode(status), Stderr: stderr.String()}
	}
	// A background child may keep stderr open; that matters only if output was wanted.
	if err == nil || (errors.Is(err, exec.ErrWaitDelay) && j.Stdout == nil) {
		return nil
	}
	return fmt.Errorf("%s: %w", j.Name, err)
}

// Output runs the job and returns what it printed, also when it failed.
func (j Job) Output(ctx context.Context) ([]byte, error) {
	var out bytes.Buffer
	j.Stdout = &out
	err := j.Run(ctx)
	return out.Bytes(), err
}

// Stream runs the job while read consumes its output, at any pace.
func (j Job) Stream(ctx context.Context, read func(io.Reader) error) error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	j.Stdout = w
	done := make(chan error, 1)
	go func() {
		defer w.Close()
		done <- j.Run(ctx)
	}()
	readErr := read(r)
	if readErr != nil && !errors.Is(readErr, io.EOF) && !errors.Is(readErr, io.ErrUnexpectedEOF) {
		cancel(readErr)
	}
	// Output that ends early is best explained by the job's own error.
	jobErr := <-done
	if jobErr != nil {
		return jobErr
	}
	return readErr
}

// exitCode numbers a death by signal as shells do.
func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// tail keeps the end of a stream, where the cause of a failure usually is.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	const limit = 1024
	t.data = append(t.data, p...)
	t.data = t.data[max(len(t.data)-limit, 0):]
	return len(p), nil
}

func (t *tail) String() string { return strings.Join(strings.Fields(string(t.data)), " ") }

// Find returns the path of a program on PATH, or "".
func Find(name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	return path
}
