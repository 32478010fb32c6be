package auto

import (
	"fmt"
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
