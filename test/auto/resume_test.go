package auto

import (
	"fmt"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// fire runs a shim's command with a payload, and requires silence. The test is the client: the shell's parent.
func fire(w *sandbox.World, file, event, payload string) {
	w.T.Helper()
	r := w.Try(`printf %s "$1" >~/payload; exec sh -c "$2" <~/payload`, payload, command(w, file, event)).OK()
	sandbox.Equal(w.T, "output", r.Stdout+r.Stderr, "")
	awaitFollowUps(w)
	quiet(w)
}

const claudeSettings = ".claude/settings.json"

func withClaudeShim(t *testing.T) *sandbox.World {
	w := idle(t)
	w.Care("install", "--agents=claude").OK()
	return w
}

// workIn is a whole session of Claude Code, with a turn in each folder.
func workIn(w *sandbox.World, id string, dirs ...string) {
	w.T.Helper()
	for _, dir := range dirs {
		fire(w, claudeSettings, "Stop", fmt.Sprintf(`{"session_id": %q, "cwd": %q}`, id, dir))
	}
	fire(w, claudeSettings, "SessionEnd", fmt.Sprintf(`{"session_id": %q, "cwd": %q}`, id, w.Repo))
}

func resumeFrom(w *sandbox.World, id, dir string) {
	w.T.Helper()
	fire(w, claudeSettings, "SessionStart", fmt.Sprintf(`{"session_id": %q, "cwd": %q, "source": "resume"}`, id, dir))
}

func forgetLeases(w *sandbox.World) { w.Sh(`rm -r ` + stateDir + `/leases`) }

// longAgo makes a worktree older than the leases of ageLeases.
const longAgo = "GIT_COMMITTER_DATE=2019-01-01T00:00:00Z"

// ageLeases dates every lease back to an earlier year.
func ageLeases(w *sandbox.World) {
	w.Sh(`for f in ` + stateDir + `/leases/*; do sed 's/^last_event = ..../last_event = 2020/' "$f" >~/lease; cp ~/lease "$f"; done`)
}

func TestAResumeRestoresTheLastWorktreeOfItsSession(t *testing.T) {
	w := withClaudeShim(t)
	first, last := w.Add("first", ""), w.Add("last", "mkdir sub; echo work >sub/notes; build")
	workIn(w, "s", first, last+"/sub")
	workIn(w, "other", first)
	w.Clean()
	forgetLeases(w)
	resumeFrom(w, "unknown", w.Repo)
	sandbox.Equal(t, "after a stranger's resume", w.Exists(last), false)

	resumeFrom(w, "s", w.Home)
	sandbox.Equal(t, "notes", w.Sh("cat ~/last/sub/notes"), "work")
	sandbox.Equal(t, "dependencies, first", []bool{w.Exists("last/node_modules/pkg/blob"), w.Exists(first)}, []bool{true, false})
	sandbox.Equal(t, "log", w.Log()[0].Action+" by "+w.Log()[0].Trigger, "restore by claude")
	w.Verdict("last", "keep session")
}

func TestAResumePutsBackWhatATrimTook(t *testing.T) {
	w := withClaudeShim(t)
	elsewhere := w.Add("elsewhere", "")
	workIn(w, "s", w.Add("topic", "echo work >notes; build"), w.Repo)
	for range 2 { // being launched in another worktree does not move the session there
		w.Care("clean", "--trim-only").OK()
		sandbox.Equal(t, "trimmed", w.Exists("topic/node_modules"), false)
		resumeFrom(w, "s", elsewhere)
		sandbox.Equal(t, "dependencies", w.Exists("topic/node_modules/pkg/blob"), true)
		workIn(w, "s")
	}
}

func TestAnOlderSessionIsRememberedThroughSweepsAndRestores(t *testing.T) {
	w := withClaudeShim(t)
	topic := w.With(longAgo).Add("topic", "echo old >notes")
	workIn(w, "older", topic)
	ageLeases(w)
	workIn(w, "newer", topic)
	w.Care("clean", "--trim-only").OK()
	w.Care("remove", "--force", "topic").OK()
	forgetLeases(w)
	w.Care("restore", "topic").OK()
	w.Sh("echo new >~/topic/notes")
	w.Care("remove", "--force", "topic").OK()
	resumeFrom(w, "older", w.Repo)
	sandbox.Equal(t, "notes", w.Sh("cat ~/topic/notes"), "new")
}

func TestAResumeGetsItsOwnWorktreeThoughThePathWasUsedAgain(t *testing.T) {
	w := withClaudeShim(t)
	workIn(w, "mine", w.With(longAgo).Add("topic", "echo mine >notes"))
	ageLeases(w)
	w.Care("remove", "--force", "topic").OK()
	w.Sh("git worktree add -q ~/topic topic; echo theirs >~/topic/notes")
	workIn(w, "theirs", w.Path("topic"))
	w.Care("remove", "--force", "topic").OK()
	resumeFrom(w, "mine", w.Repo)
	sandbox.Equal(t, "notes", w.Sh("cat ~/topic/notes"), "mine")
}

func TestAResumeInAWorktreeThatWasMadeAnewLogsWhereItsWorkIs(t *testing.T) {
	w := withClaudeShim(t)
	topic := w.Add("topic", "echo work >notes")
	workIn(w, "s", topic)
	w.Clean()
	w.Sh("git worktree add -q -B topic ~/topic main")
	resumeFrom(w, "s", topic)
	_, advice, _ := strings.Cut(w.Log()[0].Detail, "work back: ")
	w.Sh(advice)
	sandbox.Equal(t, "notes", w.Sh("cat ~/topic-restored/notes"), "work")
}

func TestAResumeThatFailsIsLogged(t *testing.T) {
	w := withClaudeShim(t)
	workIn(w, "s", w.Add("topic", "echo work >notes"))
	w.Clean()
	w.Sh(`rm -f "$1/pieces"`, w.Archives()[0].Dir)
	resumeFrom(w, "s", w.Repo)
	sandbox.Equal(t, "log", w.Log()[0].Action+" of "+w.Log()[0].Path, "error of "+w.Path("topic"))
}
