package e2e

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"worktree-care/test/sandbox"
)

// agent writes the record of an open session in dir, under a registry's home, and returns what ends the session.
type agent func(w *sandbox.World, home, id, dir string) (end func())

func claudeSessionIn(w *sandbox.World, home, id, dir string) func() {
	job := w.Start("sleep", "600")
	appendFile(w, fmt.Sprintf("%s/sessions/%d.json", home, job.PID), fmt.Sprintf(`{"pid": %d, "cwd": %q, "sessionId": %q, "kind": "interactive"}`, job.PID, dir, id))
	return func() { job.Kill() }
}

func claudeJobIn(state, fields string) agent {
	return func(w *sandbox.World, home, id, dir string) func() {
		file := home + "/jobs/" + id + "/state.json"
		appendFile(w, file, fmt.Sprintf(`{"state": %q, `+fields+`}`, state, dir))
		return func() { replaceIn(w, file, `"`+state+`"`, `"done"`) }
	}
}

func copilotSessionIn(w *sandbox.World, home, id, dir string) func() {
	job := w.Start("sleep", "600")
	appendFile(w, home+"/session-state/"+id+"/workspace.yaml", "id: "+id+"\ncwd: "+dir+"\nsummary: |\n  cwd: /elsewhere\n")
	appendFile(w, fmt.Sprintf("%s/session-state/%s/inuse.%d.lock", home, id, job.PID), "")
	return func() { job.Kill() }
}

func cmuxSessionIn(fields string) agent {
	return func(w *sandbox.World, home, id, dir string) func() {
		file := home + "/sessions/" + id + "/session.json"
		appendFile(w, file, fmt.Sprintf(`{"status": "idle", "updatedAt": 1000, `+fields+`}`, dir))
		if !w.Exists(home + "/acpmux.sock") {
			listenAt(w, home+"/acpmux.sock")
		}
		return func() { replaceIn(w, file, `"idle"`, `"closed"`) }
	}
}

// listenAt binds at a short path and moves the socket, since a socket's address holds only about 100 bytes.
func listenAt(w *sandbox.World, rel string) *net.UnixListener {
	l, err := net.ListenUnix("unix", &net.UnixAddr{Name: w.Path("s")})
	sandbox.Must(w.T, err, os.Rename(w.Path("s"), w.Path(rel)))
	l.SetUnlinkOnClose(false)
	w.T.Cleanup(func() { _ = l.Close() })
	return l
}

func replaceIn(w *sandbox.World, rel, old, with string) {
	data, err := os.ReadFile(w.Path(rel))
	sandbox.Must(w.T, err, os.WriteFile(w.Path(rel), []byte(strings.Replace(string(data), old, with, 1)), 0o644))
}

func TestTwoSessionsAndOneEnds(t *testing.T) {
	for name, c := range map[string]struct {
		home string
		open agent
	}{
		"Claude Code":         {".claude", claudeSessionIn},
		"Claude Code job":     {".claude", claudeJobIn("working", `"cwd": %q`)},
		"blocked job":         {".claude", claudeJobIn("blocked", `"cwd": "/", "worktreePath": %q`)},
		"Copilot CLI":         {".copilot", copilotSessionIn},
		"cmux":                {".acpmux", cmuxSessionIn(`"cwd": %q`)},
		"cmux, second folder": {".acpmux", cmuxSessionIn(`"cwd": "/", "additionalDirectories": [%q]`)},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			dir := w.Add("wt", "build")
			endFirst, endSecond := c.open(w, c.home, "one", dir), c.open(w, c.home, "two", dir+"/src/deep")
			endFirst()
			w.Verdict("wt", "keep session")
			protected(w, "wt", "session")
			endSecond()
			w.Verdict("wt", "remove empty")
		})
	}
}

func TestEveryHomeOfARegistry(t *testing.T) {
	w, cmux, want := idle(t), cmuxSessionIn(`"cwd": %q`), verdicts{}
	for home, open := range map[string]agent{
		".acpmux-dev": cmux, ".acpmux/builds/b": cmux, ".cmux/chief/a/acpmux": cmux, ".cmux/chief/a/b/acpmux": cmux,
		"by-acpmux": cmux, "by-claude": claudeSessionIn, "by-copilot": copilotSessionIn, "by [config]": cmux,
	} {
		name := fmt.Sprint("wt", len(want))
		open(w, home, "id", w.Add(name, ""))
		want[name] = "keep session"
	}
	w.Config("stateHome", "~/by [config]/")
	listed(w.With("ACPMUX_HOME=~/by-acpmux", "CLAUDE_CONFIG_DIR="+w.Path("by-claude")+"/", "COPILOT_HOME="+w.Path("by-copilot")), want)
}

func TestCmuxSessionNeedsItsDaemon(t *testing.T) {
	w := sandbox.New(t)
	dir := w.Add("wt", "")
	age(w, "wt", 30*day)
	event := time.Now().Add(-time.Hour).Truncate(time.Second)
	appendFile(w, ".acpmux/sessions/a/session.json", fmt.Sprintf(`{"cwd": %q, "status": "running", "updatedAt": %d}`, dir, event.UnixMilli()))
	sandbox.Equal(t, "last activity", w.Verdict("wt", "keep recent").LastActivity, event)
	daemon := listenAt(w, ".acpmux/acpmux.sock")
	w.Verdict("wt", "keep session")
	sandbox.Must(t, daemon.Close())
	// A child that another test has forked holds the socket until it starts its program.
	w.Await(`care status wt --json | grep -q '"reason": "recent"'`)
}

func TestRecordsAsTheyAreSaved(t *testing.T) {
	w := idle(t)
	record := func(dir string) string {
		return fmt.Sprintf("{\r\n\"state\": \"Working\",\r\n\"cwd\": %q\r\n}\r\n", dir)
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(record(w.Path("utf16")))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := verdicts{"other": "remove empty", "yaml": "keep session"}
	for name, content := range map[string]string{
		"bom": "\ufeff" + record(w.Path("bom")), "utf16": string(wide), "tilde": record("~/tilde"),
		"slash": record(w.Path("slash") + "/"), "linked": record(w.Path("link")), "dots": record(w.Repo + "/../dots/."),
	} {
		w.Add(name, "")
		appendFile(w, ".claude/jobs/"+name+"/state.json", content)
		want[name] = "keep session"
	}
	w.Add("other", "ln -s linked ~/link")
	appendFile(w, ".claude/jobs/beside/state.json", record(w.Path("other-2")))
	appendFile(w, ".copilot/session-state/a/workspace.yaml", "\ufeffid: a\r\ncwd: '"+w.Add("yaml", "")+"'\r\n")
	appendFile(w, fmt.Sprintf(".copilot/session-state/a/inuse.%d.lock", os.Getpid()), "")
	listed(w, want)
}

func TestRegistryThatCannotBeRead(t *testing.T) {
	for name, c := range map[string]struct {
		home, file string
		open       agent
	}{
		"Claude Code":     {".claude", "sessions/%d.json", claudeSessionIn},
		"Claude Code job": {".claude", "jobs/%d/state.json", claudeJobIn("working", `"cwd": %q`)},
		"Copilot CLI":     {".copilot", "session-state/%d/workspace.yaml", copilotSessionIn},
		"cmux":            {".acpmux", "sessions/%d/session.json", cmuxSessionIn(`"cwd": %q`)},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			dir := w.Add("used", "")
			w.Add("free", "build")
			appendFile(w, c.home+"/"+fmt.Sprintf(c.file, 1), `{"version": 9, "folder": "`+dir+`"}`)
			fails(w, 1, "in-use-unknown", "clean").Says(fmt.Sprintf(c.file, 1))
			fails(w, 1, "in-use-unknown", "remove", "--force", "free")
			listed(w, verdicts{"used": "keep unreadable", "free": "keep unreadable"})
			w.Sh("test -f ~/free/node_modules/pkg/blob")

			appendFile(w, c.home+"/"+fmt.Sprintf(c.file, 2), `{"cwd": "/ho`)
			c.open(w, c.home, "good", dir)
			cleaned(w, verdicts{"used": "keep session", "free": "remove empty"})
		})
	}
}
