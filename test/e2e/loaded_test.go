package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// holdOpen starts a program, under that name, that has a file open and is in no worktree.
func holdOpen(w *sandbox.World, program, rel string) sandbox.Job {
	appendFile(w, rel, "")
	job := w.In("/").Background(`ln -sf "$(command -v sh)" ~/"$1"
		exec ~/"$1" -c 'exec 3<"$1"; touch "$1.held"; sleep 600 3<&-; true' sh "$2"`, program, w.Path(rel))
	w.Await(`[ -e "$1.held" ]`, w.Path(rel))
	return job
}

func TestALoadedCodexThreadKeepsItsWorktree(t *testing.T) {
	w := idle(t)
	w.Add("owned", "build")
	w.Add("closed", "")
	appendFile(w, "repo/.git/worktrees/owned/codex-thread.json", `{"version": 1, "ownerThreadId": "t-one"}`)
	appendFile(w, "repo/.git/worktrees/closed/codex-thread.json", `{"ownerThreadId": "t-closed"}`)
	appendFile(w, "moved/thread-writer-locks/t-closed.lock", "")
	appendFile(w, "moved/sessions/2026/01/02/rollout-2026-01-02T03-04-05-t-two.jsonl",
		fmt.Sprintf(`{"type": "session_meta", "payload": {"cwd": %q}}`+"\n{torn", w.Add("entered", "")))
	one := holdOpen(w, "codex", "moved/thread-writer-locks/t-one.lock")
	two := holdOpen(w, "codex", "moved/thread-writer-locks/t-two.lock")
	listed(w, verdicts{"owned": "keep session", "entered": "keep session", "closed": "remove empty"})
	protected(w, "owned", "session")
	one.Kill()
	two.Kill()
	listed(w, verdicts{"owned": "remove empty", "entered": "remove empty", "closed": "remove empty"})
}

func cmuxRecord(w *sandbox.World, home, dir string) {
	appendFile(w, home+"/sessions/a/session.json", fmt.Sprintf(`{"cwd": %q, "status": "idle"}`, dir))
}

func TestCmuxIsSeenWhereverItsSocketAndHomeAre(t *testing.T) {
	w := idle(t)
	for name, home := range map[string]string{
		"tagged": ".acpmux/tags/t", "locked": "any/where", "dead": ".acpmux/builds/dead", "named": ".acpmux",
		"long": ".acpmux/builds/" + strings.Repeat("x", 96), "foreign": "other/tool",
	} {
		cmuxRecord(w, home, w.Add(name, ""))
	}
	listenAt(w, ".acpmux/tags/t/acpmux.sock")
	listenAt(w, "named.sock")
	holdOpen(w, "acpmux", "any/where/daemon.lock")
	holdOpen(w, "tool", "other/tool/daemon.lock")
	holdOpen(w, "acpmux", fmt.Sprintf("tmp/acpmux-%d/0123456789abcdef.sock", os.Getuid()))
	listed(w.With("ACPMUX_HOME="+w.Path(".acpmux"), "ACPMUX_SOCKET="+w.Path("named.sock")), verdicts{
		"tagged": "keep session", "locked": "keep session", "named": "keep session", "long": "keep session",
		"dead": "remove empty", "foreign": "remove empty",
	})
}
