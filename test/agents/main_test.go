// Package agents drives the real clients of coding agents against a mock model. Only `test/run agents` runs it.
package agents

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

// installed is the folder that test/run has installed the clients in.
var installed = os.Getenv("SANDBOX_CLIENTS")

func TestMain(m *testing.M) {
	if installed != "" {
		sandbox.Main(m)
	}
}

// desk is a home with one client, its shim and its model.
type desk struct {
	*sandbox.World
	client
	model *model
}

func newDesk(t *testing.T, c client) desk {
	interfaces, err := net.Interfaces()
	sandbox.Must(t, err)
	leadsOut := func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }
	if slices.ContainsFunc(interfaces, leadsOut) {
		t.Fatal("the clients must have no network: use test/run agents")
	}
	w := sandbox.New(t).NoWaits()
	d := desk{client: c, model: startModel(t)}
	d.World = w.With("MODEL="+d.model.url, "CLIENTS="+installed, "PATH="+w.Path("bin")+":"+w.Sh(`echo "$PATH"`))
	for _, variable := range c.env {
		d.World = d.With(strings.ReplaceAll(variable, "$MODEL", d.model.url))
	}
	t.Cleanup(d.killLeftovers)

	d.Sh(`mkdir ~/bin; set -- "$CLIENTS"/node_modules/` + c.program + `; ln -s "$1" ~/bin/` + c.name)
	d.Sh(c.prepare)
	d.Care("install", "--skill", "--agents="+c.name).OK()
	d.recordCalls()
	if c.name == codex.name {
		d.approveCodexHooks()
	}
	return d
}

func forEachClient(t *testing.T, test func(*testing.T, desk)) {
	for _, c := range []client{claude, codex, gemini, copilot, opencode} {
		t.Run(c.name, func(t *testing.T) { test(t, newDesk(t, c)) })
	}
}

// beginTurn runs a script of the client's in a folder, and returns while it waits for the model.
func (d desk) beginTurn(dir, script string, args ...string) sandbox.Job {
	d.T.Helper()
	d.model.paused.Store(true)
	prompt := "prompt-" + strconv.FormatInt(time.Now().UnixNano(), 36)
	job := d.In(dir).Background(script, append([]string{prompt}, args...)...)
	if !eventually(func() bool { return d.model.wasTold(prompt) }) {
		d.T.Fatalf("the model was never asked: %+v", job.Kill())
	}
	return job
}

// endTurn lets the model answer, and waits for the client to print that and close.
func (d desk) endTurn(job sandbox.Job) {
	d.T.Helper()
	d.model.paused.Store(false)
	job.Wait().OK().Says("done")
}

// awaitVerdict is for what a client does in its own time.
func (d desk) awaitVerdict(worktree, want string) {
	d.T.Helper()
	eventually(func() bool {
		status := d.Status(worktree)
		return status.Action+" "+status.Reason == want
	})
	d.Verdict(worktree, want)
}

// killLeftovers ends the daemons and passes that were started in this home.
func (d desk) killLeftovers() {
	d.NeedLinux()
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		environment, _ := os.ReadFile(path) // the process may have ended
		if slices.Contains(strings.Split(string(environment), "\x00"), "HOME="+d.Home) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			_ = syscall.Kill(pid, syscall.SIGKILL)
			eventually(func() bool {
				left, _ := os.ReadFile(path)
				return len(left) == 0
			})
		}
	}
}

// eventually reports whether something comes true within a few minutes.
func eventually(isTrue func() bool) bool {
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if isTrue() {
			return true
		}
	}
	return false
}
