package auto

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// The files in testdata/calls come from the real clients: see `test/run agents -update`. Each line is an event with its
// payload, or "reclaim" where the client had closed and a pass removed the worktree.
func TestTheCallsOfTheRealClients(t *testing.T) {
	for _, name := range []string{"claude", "codex", "gemini", "copilot", "opencode"} {
		t.Run(name, func(t *testing.T) {
			calls, err := os.ReadFile(sandbox.Source() + "/test/auto/testdata/calls/" + name + ".txt")
			sandbox.Must(t, err)
			w := idle(t)
			w.Care("install", "--agents="+name).OK()
			w.Add("topic", "echo work >notes; build")
			runs := strings.Split(strings.TrimSuffix(string(calls), "\nreclaim\n"), "\nreclaim\n")
			sandbox.Equal(t, "runs", len(runs), 2)
			for _, run := range runs {
				replay(w, name, strings.Split(run, "\n"))
				w.Clean()
				sandbox.Equal(t, "the worktree is there", w.Exists("topic"), false)
			}
		})
	}
}

// replay makes the calls of one client, and requires that the worktree is whole and held until the session ends.
func replay(w *sandbox.World, agent string, calls []string) {
	client := w.Start("sleep", "600")
	defer client.Kill()
	pid := fmt.Sprint(client.PID)
	filler := strings.NewReplacer("@WORKTREE@", w.Path("topic"), "@HOME@", w.Home, "@PID@", pid)
	for _, call := range calls {
		event, payload, _ := strings.Cut(filler.Replace(call), " ")
		shim := w.Path(".local/share/git-worktree-care/hooks/session") + " " + agent + " " + event + " || true"
		w.With("CLAUDE_PID="+pid).Sh(`printf %s "$1" >~/payload; exec sh -c "$2" <~/payload`, payload, shim)
		if event == "end" {
			w.Verdict("topic", "remove local")
		} else {
			w.Verdict("topic", "keep session")
		}
	}
	awaitFollowUps(w)
	w.Sh("test -s ~/topic/notes; test -s ~/topic/node_modules/pkg/blob")
}
