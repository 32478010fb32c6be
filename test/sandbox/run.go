package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// prelude is what every script can call.
const prelude = `set -eu
# commit FILE [LINE]: add a line to a file, and commit it.
commit() { mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >>"$1"; git add -- "$1"; git commit -qm "Edit $1"; }
# build [FOLDER]: make 64 KiB of build output.
build() { mkdir -p "${1:-node_modules}/pkg"; head -c 65536 /dev/urandom >"${1:-node_modules}/pkg/blob"; }
# compile SIZE: make that many bytes of compiler output.
compile() {
	mkdir -p ignored/cache/debug/deps; : >ignored/cache/.rustc_info.json
	head -c "$1" /dev/zero >ignored/cache/debug/deps/object
}
# These four stand in for forms of sed, truncate and touch that only GNU has.
# sed_in SCRIPT FILE...: edit files in place.
sed_in() (script=$1; shift; for f; do sed -i.sed "$script" "$f" && rm "$f.sed" || exit; done)
# resize BYTES FILE...: cut files short, or extend them with a hole.
resize() (bytes=$1; shift; for f; do dd if=/dev/null of="$f" bs=1 seek="$bytes" 2>/dev/null || exit; done)
# ago SECONDS: print that time for touch -t.
ago() { perl -MPOSIX -e 'print strftime("%Y%m%d%H%M.%S", localtime(time - shift))' "$1"; }
# touch_after OTHER SECONDS FILE: make a file about that much newer than another.
touch_after() { perl -e '$t = (stat shift)[9] + shift; utime $t, $t, @ARGV or die $!' "$@"; }
care() { git-worktree-care "$@"; }
`

// Result is a command that has ended. Code is 128 plus the signal for one that was killed.
type Result struct {
	t              testing.TB
	args           []string
	Stdout, Stderr string
	Code           int
}

// Command prepares a program, found on the world's PATH.
func (w *World) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c", `exec "$@"`, "sh", name}, args...)...)
	cmd.Dir, cmd.Env = w.Dir, w.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: w.user}
	return cmd
}

// Job is a command in the background. It is killed, with its process group, when the test ends.
type Job struct {
	PID  int
	Wait func() Result
}

// Start starts a program.
func (w *World) Start(name string, args ...string) Job {
	w.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := w.Command(name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	Must(w.T, cmd.Start())
	var ended atomic.Bool
	job := Job{PID: cmd.Process.Pid, Wait: sync.OnceValue(func() Result {
		r := Result{t: w.T, args: append([]string{name}, args...)}
		if exit, ok := errors.AsType[*exec.ExitError](cmd.Wait()); ok {
			r.Code = exit.ExitCode()
			if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				r.Code = 128 + int(status.Signal())
			}
		}
		ended.Store(true)
		r.Stdout, r.Stderr = stdout.String(), stderr.String()
		return r
	})}
	w.T.Cleanup(func() {
		if !ended.Load() {
			job.Kill()
		}
	})
	return job
}

// Kill ends the job's process group, and waits for it.
func (j Job) Kill() Result {
	_ = syscall.Kill(-j.PID, syscall.SIGKILL)
	return j.Wait()
}

// Background starts a script.
func (w *World) Background(script string, args ...string) Job {
	w.T.Helper()
	return w.Start("sh", append([]string{"-c", prelude + script, "sh"}, args...)...)
}

// Run runs a program to its end.
func (w *World) Run(name string, args ...string) Result {
	w.T.Helper()
	return w.Start(name, args...).Wait()
}

// Try runs a script that may fail.
func (w *World) Try(script string, args ...string) Result {
	w.T.Helper()
	return w.Background(script, args...).Wait()
}

// Sh runs a script that must succeed, and returns its output without the last newline.
func (w *World) Sh(script string, args ...string) string {
	w.T.Helper()
	return strings.TrimSuffix(w.Try(script, args...).OK().Stdout, "\n")
}

// Care runs `git worktree-care`.
func (w *World) Care(args ...string) Result {
	w.T.Helper()
	return w.Run("git", append([]string{"worktree-care"}, args...)...)
}

// Await waits until a script succeeds.
func (w *World) Await(script string, args ...string) {
	w.T.Helper()
	for deadline := time.Now().Add(time.Minute); w.Try(script, args...).Code != 0; time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.T.Fatalf("never came true: %s", script)
		}
	}
}

// Exit requires an exit code.
func (r Result) Exit(code int) Result {
	r.t.Helper()
	if r.Code != code {
		r.fail("exited %d, want %d", r.Code, code)
	}
	return r
}

// OK requires exit code 0.
func (r Result) OK() Result {
	r.t.Helper()
	return r.Exit(0)
}

// Says requires each phrase on either stream, wherever its lines were wrapped.
func (r Result) Says(phrases ...string) Result {
	r.t.Helper()
	return r.contains("the output", r.Stdout+" "+r.Stderr, phrases)
}

// StdoutSays is Says for stdout alone.
func (r Result) StdoutSays(phrases ...string) Result {
	r.t.Helper()
	return r.contains("stdout", r.Stdout, phrases)
}

// StderrSays is Says for stderr alone.
func (r Result) StderrSays(phrases ...string) Result {
	r.t.Helper()
	return r.contains("stderr", r.Stderr, phrases)
}

// StdoutIs requires exactly this on stdout.
func (r Result) StdoutIs(want string) Result {
	r.t.Helper()
	if r.Stdout != want {
		r.fail("stdout is not %q", want)
	}
	return r
}

// StderrIs requires exactly this on stderr.
func (r Result) StderrIs(want string) Result {
	r.t.Helper()
	if r.Stderr != want {
		r.fail("stderr is not %q", want)
	}
	return r
}

func (r Result) contains(stream, output string, phrases []string) Result {
	r.t.Helper()
	unwrapped := strings.Join(strings.Fields(output), " ")
	for _, phrase := range phrases {
		if !strings.Contains(unwrapped, phrase) {
			r.fail("%s does not say %q", stream, phrase)
		}
	}
	return r
}

func (r Result) fail(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("%s\n%s\nstdout:\n%s\nstderr:\n%s", strings.ReplaceAll(strings.Join(r.args, " "), prelude, ""), fmt.Sprintf(format, args...), r.Stdout, r.Stderr)
}

// JSON requires that stdout is one JSON document, and decodes it.
func JSON[T any](r Result) (document T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), &document); err != nil {
		r.fail("%v", err)
	}
	return document
}

// Equal requires two values to be the same.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
