package auto

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tailscale/hujson"

	"worktree-care/test/sandbox"
)

// command returns the shim's command for an event, read from the settings as the agent would.
func command(w *sandbox.World, file, event string) string {
	w.T.Helper()
	data, err := os.ReadFile(w.Path(file))
	sandbox.Must(w.T, err)
	data, err = hujson.Standardize([]byte(strings.TrimPrefix(string(data), "\ufeff") + "\n"))
	type entry struct {
		Command, Bash string
		Hooks         []struct{ Command string }
	}
	var settings struct{ Hooks map[string][]entry }
	sandbox.Must(w.T, err, json.Unmarshal(data, &settings))
	entries := settings.Hooks[event]
	if len(entries) == 0 {
		w.T.Fatalf("no %s hook in %s", event, data)
	}
	last := entries[len(entries)-1]
	if len(last.Hooks) > 0 {
		return last.Hooks[0].Command
	}
	return last.Command + last.Bash
}

func TestEachShimHoldsAndReleasesALease(t *testing.T) {
	const plain = `{"session_id": %q, "cwd": %q, "hook_event_name": "x"}`
	const cursor = `{"conversation_id": %q, "workspace_roots": [%q]}`
	for name, c := range map[string]struct{ file, start, turn, end, payload string }{
		"claude":               {".claude/settings.json", "SessionStart", "Stop", "SessionEnd", plain},
		"claude run by cursor": {".claude/settings.json", "SessionStart", "Stop", "SessionEnd", cursor},
		"codex":                {".codex/hooks.json", "SessionStart", "Stop", "SessionEnd", plain},
		"gemini":               {".gemini/settings.json", "SessionStart", "AfterAgent", "SessionEnd", plain},
		"cursor":               {".cursor/hooks.json", "sessionStart", "stop", "sessionEnd", "\ufeff" + cursor + "\r\n"},
		"copilot":              {".copilot/hooks/git-worktree-care.json", "sessionStart", "agentStop", "sessionEnd", `{"sessionId": %q, "cwd": %q}`},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			old, used := w.Add("old", ""), w.Add("used", "mkdir sub; echo work >sub/notes")
			w.Sh(`mkdir ~/."$1"`, strings.Fields(name)[0])
			w.Care("install", "--agents").OK()
			fire := func(event, id string) {
				t.Helper()
				fire(w, c.file, event, fmt.Sprintf(c.payload, id, used+"/sub"))
			}
			fire(c.start, "one")
			fire(c.start, "two")
			later(w, aDay)
			fire(c.turn, "one")
			sandbox.Equal(t, "old, used", []bool{w.Exists(old), w.Exists(used)}, []bool{false, true})
			later(w, aDay)
			fire(c.end, "two")
			fire(c.end, "two")
			w.Verdict("used", "keep session")
			later(w, aDay)
			fire(c.end, "one")
			sandbox.Equal(t, "used is there", w.Exists(used), false)
			fire(c.start, "three")
			sandbox.Equal(t, "notes", w.Sh("cat ~/used/sub/notes"), "work")
			sandbox.Equal(t, "log", w.Log()[0].Action, "restore")

			w.Sh(`rm -r "$XDG_DATA_HOME"/*/hooks`)
			fire(c.turn, "three")
		})
	}
}

func TestShimsShrugOffBadPayloads(t *testing.T) {
	w := idle(t)
	w.Care("install", "--agents=Claude").OK()
	for _, payload := range []string{"true", "echo '{'", "echo '[1]'", `{ printf '{"x": "'; yes | tr -d '\n'; } 2>/dev/null`} {
		r := w.Try(payload+` | sh -c "$1"`, command(w, ".claude/settings.json", "SessionStart")).OK()
		sandbox.Equal(t, "output", r.Stdout+r.Stderr, "")
	}
}

// opencodeServer loads the plugin for a folder, runs JavaScript with its hooks, and stays.
func opencodeServer(w *sandbox.World, dir, script string) sandbox.Job {
	w.Sh("rm -f ~/served; cp ~/.config/opencode/plugins/git-worktree-care.js ~/plugin.mjs")
	job := w.With("DIR="+dir).Start("node", "--input-type=module", "-e", `
		const { WorktreeCare } = await import(process.env.HOME + "/plugin.mjs")
		const hooks = await WorktreeCare({ directory: process.env.DIR, worktree: process.env.DIR })
		const status = (type) => hooks.event({ event: { type: "session.status", properties: { sessionID: "s", status: { type } } } })
		`+script+`
		;(await import("node:fs")).writeFileSync(process.env.HOME + "/served", "")
		setInterval(() => {}, 1000)`)
	w.Await("[ -e ~/served ]")
	quiet(w)
	return job
}

func TestTheOpenCodePlugin(t *testing.T) {
	w := idle(t)
	w.Need("node")
	used := w.Add("used", "")
	w.Care("install", "--agents=opencode").OK()
	w.Clean()
	opencodeServer(w, used, "")
	sandbox.Equal(t, "restored for a listing", w.Exists(used), false)

	old := w.Add("old", "")
	later(w, aDay)
	server := opencodeServer(w, used, `await hooks["chat.message"]({ sessionID: "s" }); await status("idle")`)
	sandbox.Equal(t, "old, used", []bool{w.Exists(old), w.Exists(used)}, []bool{false, true})
	w.Verdict("used", "keep session")
	server.Kill()
	w.Verdict("used", "remove empty")

	opencodeServer(w, used, `await status("busy")`)
	w.Verdict("used", "keep session")
	ageLeases(w)
	w.Verdict("used", "remove empty")

	opencodeServer(w, used, `await status("busy")
		await hooks.event({ event: { type: "session.deleted", properties: { info: { id: "s" } } } })`)
	w.Verdict("used", "remove empty")
}

func TestTmuxAsksForAPass(t *testing.T) {
	w := idle(t)
	w.Need("tmux")
	old := w.Add("old", "")
	used := w.Add("used", "")
	w.Sh(`printf "set-hook -g session-closed 'run-shell \"touch ~/mine\"'" >~/.tmux.conf`)
	w.Care("install", "--agents=tmux").OK()
	later(w, aDay)
	t.Cleanup(func() { w.Try(`tmux -S "$TMPDIR/tmux" kill-server`) })
	w.Sh(`alias t='tmux -S "$TMPDIR/tmux"'
		t new-session -d -s stays -c ~/used cat; t new-session -d -s goes cat; t kill-session -t goes`)
	w.Await("[ -e ~/mine ] && [ -e " + stateDir + "/finished ]")
	quiet(w)
	sandbox.Equal(t, "old, used", []bool{w.Exists(old), w.Exists(used)}, []bool{false, true})
	sandbox.Equal(t, "log", w.Log()[0].Action+" by "+w.Log()[0].Trigger, "remove by tmux")
}

func TestSettingsFilesStayTheUsers(t *testing.T) {
	const usual = "{\n  \"z\": 1.50,\n  \"hooks\": {\n    \"AfterAgent\": [{\"hooks\": [{\"command\": \"mine\"}]}]\n  },\n  \"a\": \"\\u00e9<\"\n}\n"
	for name, content := range map[string]string{
		"usual":       usual,
		"CRLF":        strings.ReplaceAll(usual, "\n", "\r\n"),
		"BOM":         "\ufeff" + usual,
		"tabs":        strings.ReplaceAll(usual, "  ", "\t"),
		"one line":    `{"model":"x"}`,
		"empty":       "",
		"empty hooks": `{"hooks": {"SessionEnd": []}}`,
		"null hooks":  `{"hooks": null}`,
		"comments":    "// top\n{\n  /* why */ \"z\": 1, // last\n} // end",
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Sh(`mkdir ~/.gemini; printf %s "$1" >~/dotfile; chmod 640 ~/dotfile; ln -s ../dotfile ~/.gemini/settings.json`, content)
			before := userFiles(w)
			w.Care("install", "--agents=gemini").OK()
			once := w.Sh("cat ~/dotfile")
			w.Care("install", "--agents=gemini").OK()
			sandbox.Equal(t, "twice", w.Sh("cat ~/dotfile"), once)
			sandbox.Equal(t, "mode and link", userFiles(w)["dotfile"][:10]+userFiles(w)[".gemini/settings.json"], before["dotfile"][:10]+before[".gemini/settings.json"])
			sandbox.Equal(t, "our hook", strings.Contains(command(w, ".gemini/settings.json", "AfterAgent"), "gemini touch"), true)
			rest := once
			for _, token := range regexp.MustCompile(`"[^"]*"|//.*\w|/\*.*\*/|[\d.]+`).FindAllString(content, -1) {
				var found bool
				if _, rest, found = strings.Cut(rest, token); !found {
					t.Fatalf("%s is lost or out of order in:\n%s", token, once)
				}
			}
			if name == "CRLF" && strings.Contains(strings.ReplaceAll(once+"\n", "\r\n", ""), "\n") {
				t.Errorf("mixed line ends in %q", once)
			}
			w.Care("uninstall", "--agents").OK()
			sandbox.Equal(t, "after uninstall", userFiles(w), before)
		})
	}
}

func TestUninstallKeepsWhatWasAddedToSettings(t *testing.T) {
	w := idle(t)
	w.Sh(`mkdir ~/.gemini; printf '{\n  "a": 1 // one\n}\n' >~/.gemini/settings.json`)
	w.Care("install", "--agents=gemini").OK()
	w.Sh(`cd ~/.gemini; sed 's/"a": 1/"a": 2/' settings.json >new; mv new settings.json`)
	w.Care("uninstall").OK()
	sandbox.Equal(t, "settings", w.Sh("cat ~/.gemini/settings.json"), "{\n  \"a\": 2 // one\n}")
}

func TestSettingsThatDoNotParseAreLeftAlone(t *testing.T) {
	for _, content := range []string{`{"hooks": `, `[]`, `{"hooks": []}`, "{} // not strict", "\xff\xfe{}"} {
		w := sandbox.Another(t).Seed()
		w.Sh(`mkdir ~/.claude; printf %s "$1" >~/.claude/settings.json`, content)
		w.Care("install", "--agents=claude,codex").Exit(1).Says(".claude/settings.json was left alone")
		sandbox.Equal(t, "settings", w.Sh("cat ~/.claude/settings.json"), content)
		sandbox.Equal(t, "the other agent", w.Exists(".codex/hooks.json"), true)
	}
}

func TestReadOnlySettingsAreLeftAlone(t *testing.T) {
	w := idle(t)
	w.Sh("mkdir ~/.claude; echo {} >~/.claude/settings.json; chmod 444 ~/.claude/settings.json")
	w.Care("install", "--agents=claude").Exit(1).Says("it is read-only")
	sandbox.Equal(t, "settings", w.Sh("cat ~/.claude/settings.json"), "{}")
}
