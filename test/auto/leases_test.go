package auto

import (
	"fmt"
	"runtime"
	"testing"

	"worktree-care/test/sandbox"
)

func TestASubagentHoldsALeaseOfItsOwn(t *testing.T) {
	w := withClaudeShim(t)
	event := func(name, agent, dir string) {
		const payload = `{"session_id": "s", "hook_event_name": %q, "agent_id": %q, "cwd": %q}`
		fire(w, claudeSettings, name, fmt.Sprintf(payload, name, agent, w.Path(dir)))
	}
	for _, name := range []string{"own", "a", "b"} {
		w.Add(name, "")
	}
	event("SessionStart", "", "own")
	event("SubagentStart", "a", "a")
	event("SubagentStart", "b", "b")
	event("SubagentStop", "a", "a")
	event("SubagentStop", "", "own")
	w.Verdict("a", "remove empty")
	w.Verdict("b", "keep session")
	w.Verdict("own", "keep session")
	event("SessionEnd", "", "own")
	w.Verdict("b", "remove empty")
}

func TestClaudeTakesALeaseAsItEntersAWorktree(t *testing.T) {
	w := withClaudeShim(t)
	fire(w, claudeSettings, "PostToolUse", fmt.Sprintf(`{"session_id": "s", "cwd": %q}`, w.Add("topic", "")))
	w.Verdict("topic", "keep session")
	w.Sh(`grep -q '"matcher": "EnterWorktree"' ~/` + claudeSettings) // so that no other tool pays for a hook
}

func TestAPromptInCursorTakesALeaseAndRestores(t *testing.T) {
	w := idle(t)
	topic := w.Add("topic", "echo work >notes")
	w.Care("install", "--agents=cursor").OK()
	w.Clean()
	fire(w, ".cursor/hooks.json", "beforeSubmitPrompt", fmt.Sprintf(`{"conversation_id": "c", "workspace_roots": [%q]}`, topic))
	w.Verdict("topic", "keep session")
}

func TestAGlobalInstallFindsTheFoldersOfCmuxAndAMovedCodex(t *testing.T) {
	w := idle(t)
	w.Sh(`for dir in .cmux/worktrees/project/a 'big disk/1f/b' unknown/c; do
			git clone -q ~/repo ~/"${dir##*/}"; git -C ~/"${dir##*/}" worktree add -q --detach ~/"$dir"
		done
		mkdir ~/.codex; printf '[desktop]\r\ngit-worktree-root = "~/big disk/"\r\n' >~/.codex/config.toml`)
	w.Care("install", "--global").OK()
	w.Clean("--all")
	left := []bool{w.Exists(".cmux/worktrees/project/a"), w.Exists("big disk/1f/b"), w.Exists("unknown/c")}
	sandbox.Equal(t, "cmux's, Codex's, another", left, []bool{false, false, true})
}

func TestALeaseEndsWithTheClientThatRanTheHook(t *testing.T) {
	for name, c := range map[string]struct{ file, event string }{
		"gemini":  {".gemini/settings.json", "SessionStart"},
		"copilot": {".copilot/hooks/git-worktree-care.json", "sessionStart"},
		"codex":   {".codex/hooks.json", "SessionStart"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			payload := fmt.Sprintf(`{"session_id": "s", "cwd": %q}`, w.Add("topic", ""))
			w.Care("install", "--agents="+name).OK()
			client := w.Background(`printf %s "$1" | sh -c "$2"; touch ~/fired; exec sleep 600`, payload, command(w, c.file, c.event))
			w.Await("[ -e ~/fired ]")
			ageLeases(w)
			w.Verdict("topic", "keep session")
			w.Sh(`cd ` + stateDir + `/leases; sed "s/^last_event = ..../last_event = $(date -u +%Y)/" * >~/lease; cp ~/lease *`)
			client.Kill()
			w.Verdict("topic", "remove empty")

			// With no shim above it, the program cannot know which process is the client.
			w.Sh(`printf %s "$1" | sh -c 'sh -c "git-worktree-care hook session $0 start; true"; true' "$2"`, payload, name)
			w.Verdict("topic", "keep session")
		})
	}
}

func TestAHookThatOutlastsItsClientLeavesNoLease(t *testing.T) {
	w := withClaudeShim(t)
	payload := fmt.Sprintf(`{"session_id": "s", "cwd": %q}`, w.Add("topic", ""))
	client := w.Start("sleep", "600")
	underClient := w.With(fmt.Sprint("CLAUDE_PID=", client.PID))
	fire(underClient, claudeSettings, "SessionStart", payload)
	client.Kill()
	fire(underClient, claudeSettings, "Stop", payload)
	w.Verdict("topic", "remove empty")
}

func TestTheLockOfASessionEndsWithIt(t *testing.T) {
	w := withClaudeShim(t)
	client, stranger := w.Start("sleep", "600"), w.Start("sleep", "600")
	for name, reason := range map[string]string{
		"own":      fmt.Sprintf("claude session own (pid %d)", client.PID),
		"subagent": fmt.Sprintf("claude agent a1 (pid %d)", client.PID),
		"unleased": fmt.Sprintf("claude session unleased (pid %d)", stranger.PID),
	} {
		w.Run("git", "worktree", "lock", "--reason", reason, w.Add(name, "")).OK()
	}
	workIn(w.With(fmt.Sprint("CLAUDE_PID=", client.PID)), "s", w.Path("own"))
	w.Verdict("own", "keep locked")
	client.Kill()
	w.Care("doctor").OK()
	w.Run("git", "worktree", "lock", "--reason", fmt.Sprintf("mine (pid %d)", client.PID), w.Add("by-hand", "")).OK()
	stranger.Kill()
	w.Clean()
	sandbox.Equal(t, "left", w.Sh("cd; ls -d own subagent unleased by-hand 2>/dev/null || true"), "by-hand\nunleased")
}

func TestTheLockOfASessionStaysOverThroughResumesAndSweeps(t *testing.T) {
	w := withClaudeShim(t)
	topic := w.Add("topic", "")
	first, second := w.Start("sleep", "600"), w.Start("sleep", "600")
	w.Run("git", "worktree", "lock", "--reason", fmt.Sprintf("claude session topic (pid %d)", first.PID), topic).OK()
	for _, client := range []sandbox.Job{first, second} {
		workIn(w.With(fmt.Sprint("CLAUDE_PID=", client.PID)), "s", topic)
		client.Kill()
	}
	w.Verdict("topic", "remove empty")

	ageLeases(w)
	w.Sh(`cd `+stateDir+`/leases; newer=$(grep -l "^pid = $1$" *)
		for i in $(seq 32); do sed "s/^id = .*/id = \"$i\"/; s/^last_event = 2020/last_event = 2021/" "$newer" >$i.toml; done`,
		fmt.Sprint(second.PID))
	w.Care("clean", "--trim-only").OK()
	w.Verdict("topic", "remove empty")
}

func TestAClientOnNodeIsNotNamedByItsThread(t *testing.T) {
	w := idle(t)
	if runtime.GOOS != "linux" {
		t.Skip("only Linux names a process by its thread")
	}
	w.In(w.Add("topic", "")).Background(`ln -s "$(command -v sh)" ~/node; mkfifo ~/never
		exec ~/node -c 'printf MainThread >/proc/self/comm; : >~/started; read -r _ <~/never'`)
	w.Await("[ -e ~/started ]")
	w.Care("status", "topic").OK().Says("in use by node")
}

func TestADaemonThatKeepsAWorktreeIsNamed(t *testing.T) {
	w := idle(t)
	w.Add("topic", "")
	daemon := w.In("topic").Background(`ln -s "$(command -v sh)" ~/codex; mkfifo ~/never
		exec ~/codex -c ': >~/started; read -r _ <~/never' app-server`)
	w.Await("[ -e ~/started ]")
	w.Care("status", "topic").OK().Says("in use by Codex's daemon", fmt.Sprint("kill ", daemon.PID))
}
