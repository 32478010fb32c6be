// Package property_test trims, removes and restores generated worktrees, and very large ones.
package property_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"worktree-care/test/sandbox"
)

// measureVariable makes the test binary run its arguments, and print their peak memory in bytes.
const measureVariable = "SANDBOX_MEASURE"

func TestMain(m *testing.M) {
	if os.Getenv(measureVariable) == "" {
		sandbox.Main(m)
	}
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	_ = cmd.Run() // the exit code tells
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	fmt.Println(peak)
	os.Exit(cmd.ProcessState.ExitCode())
}

// tryGit runs git with no shell around it, which thousands of states would pay for.
func tryGit(w *sandbox.World, stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = w.Dir, w.Env, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %q in %s: %w\n%s%s", args, w.Dir, err, out, &stderr)
	}
	return string(out), err
}

func git(w *sandbox.World, args ...string) string {
	w.T.Helper()
	out, err := tryGit(w, "", args...)
	sandbox.Must(w.T, err)
	return out
}
