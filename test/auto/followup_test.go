package auto

import (
	"fmt"
	"testing"

	"worktree-care/test/sandbox"
)

// startIn returns once the hook has ended, and with it every process that has its output.
func startIn(w *sandbox.World, dir string) {
	w.T.Helper()
	payload := fmt.Sprintf(`{"session_id": "s", "cwd": %q}`, dir)
	w.Try(`printf %s "$1" | sh -c "$2"`, payload, command(w, claudeSettings, "SessionStart")).OK().StdoutIs("").StderrIs("")
}

// awaitFollowUps waits for the processes that the hooks of this world have left to make a worktree ready.
func awaitFollowUps(w *sandbox.World) {
	w.T.Helper()
	w.Await(`all=$(ps -A -ww -o args); ! printf '%s\n' "$all" | grep -q "[h]ook after-.* $HOME/"`)
}

func TestDependenciesFollowAHookThatHasNoTime(t *testing.T) {
	w := sandbox.New(t).Faulty()
	w.Care("install", "--agents=claude").OK()
	path := w.Add("wt", "echo work >notes; build")
	w.Config("postRestore", "ls node_modules >~/seen; echo broken >&2; exit 4")
	w.Sh("care remove -f wt")
	id := w.Archives()[0].ID

	// The follow-up is held when the folder is built, and is about to move in.
	held := w.With("FAULT_RUN_AT=unpacked", "FAULT_RUN=touch ~/held; until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.05; done")
	startIn(held, path)
	w.Await("test -e ~/held")
	startIn(w, path)
	sandbox.Equal(t, "the worktree", w.In(path).Sh("cat notes; ls -d node_modules 2>/dev/null || true"), "work")
	w.Sh("touch ~/go")
	w.Await(`care log --json | grep -q 'postRestore exited with 4: broken'`)
	awaitFollowUps(w)
	sandbox.Equal(t, "what postRestore saw", w.Sh("cat ~/seen"), "pkg")
	w.Care("archives", "verify", id).OK()
}

func TestClaudesResumeWaitsForSlowDependenciesButNotForPostRestore(t *testing.T) {
	w := sandbox.New(t).Faulty()
	w.Care("install", "--agents=claude").OK()
	workIn(w, "s", w.Add("wt", "echo work >notes; build"))
	w.Config("postRestore", "until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.05; done; touch ~/ran")
	w.Sh("care remove -f wt")

	slow := w.With("FAULT_RUN_AT=unpacked", "FAULT_RUN=sleep 2.2") // longer than a hook's usual patience
	payload := fmt.Sprintf(`{"session_id": "s", "cwd": %q, "source": "resume"}`, w.Repo)
	slow.Sh(`printf %s "$1" | sh -c "$2"`, payload, command(w, claudeSettings, "SessionStart"))
	sandbox.Equal(t, "dependencies, postRestore", []bool{w.Exists("wt/node_modules"), w.Exists("ran")}, []bool{true, false})
	w.Sh("touch ~/go")
	awaitFollowUps(w)
}

func TestAKilledFollowUpLosesNothing(t *testing.T) {
	w := sandbox.New(t).Faulty()
	w.Care("install", "--agents=claude").OK()
	path := w.Add("wt", "echo work >notes; build")
	want := w.Snapshot(path + "/node_modules")
	w.Sh("care remove -f wt")
	first := w.Archives()[0].ID
	startIn(w.With("FAULT_RUN_AT=unpacked", "FAULT_RUN=kill -9 $PPID; touch ~/killed"), path)
	w.Await("test -e ~/killed")
	sandbox.Equal(t, "the folder is there", w.Exists("wt/node_modules"), false)

	w.Sh("rm -r " + stateDir + "/leases; care remove -f wt; care restore wt")
	sandbox.Equal(t, "the folder", w.Snapshot(path+"/node_modules"), want)
	w.Care("archives", "verify", first).OK()
}
