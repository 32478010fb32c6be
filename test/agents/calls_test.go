package agents

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"worktree-care/test/sandbox"
)

var update = flag.Bool("update", false, "rewrite the captured calls that test/auto replays")

// recorder writes a line to ~/calls for each call of a shim, with the event and the payload. It then becomes the
// program, which so has the same processes above it as ever.
const recorder = `#!/bin/sh
[ "$1 $2" = "hook session" ] || exec git-worktree-care "$@"
payload=$(mktemp)
cat >"$payload"
printf '%s %s\n' "$4" "$(cat "$payload")" >>~/calls
exec git-worktree-care "$@" <"$payload"
`

func (d desk) recordCalls() {
	sandbox.Must(d.T, os.WriteFile(d.Path("bin/recorder"), []byte(recorder), 0o755))
	d.Sh(`echo ~/bin/recorder >"$XDG_DATA_HOME/git-worktree-care/hooks/program"`)
}

// lastCall returns the session and the folder that the newest call for an event named.
func (d desk) lastCall(event string) (session, dir string) {
	d.T.Helper()
	var payload struct {
		SnakeCaseID    string `json:"session_id"`
		SessionID, Cwd string
	}
	line := d.Sh(`sed -n "s/^$1 //p" ~/calls | tail -n 1`, event)
	sandbox.Must(d.T, json.Unmarshal([]byte(line), &payload))
	return cmp.Or(payload.SnakeCaseID, payload.SessionID), payload.Cwd
}

// reclaim has a pass remove the worktree, and marks that among the calls.
func (d desk) reclaim(worktree string) {
	d.T.Helper()
	d.awaitVerdict(worktree, "remove local")
	d.Clean()
	sandbox.Equal(d.T, "the worktree is there", d.Exists(worktree), false)
	d.Sh("echo reclaim >>~/calls")
}

// saveCalls writes the calls for test/auto, with placeholders for what belongs to this machine.
func (d desk) saveCalls(worktree string) {
	if !*update {
		return
	}
	homeInAName := regexp.MustCompile(`\W`).ReplaceAllString(d.Home, "-")
	placeholders := strings.NewReplacer(worktree, "@WORKTREE@", d.Home, "@HOME@", homeInAName, "-home")
	calls := placeholders.Replace(d.Sh("cat ~/calls"))
	calls = regexp.MustCompile(`"pid":\d+`).ReplaceAllString(calls, `"pid":@PID@`)
	path := filepath.Join(sandbox.Source(), "test/auto/testdata/calls", d.name+".txt")
	sandbox.Must(d.T, os.WriteFile(path, []byte(calls+"\n"), 0o644))
}
