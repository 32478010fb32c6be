package auto

import (
	"fmt"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

func TestDoctorSaysWhenEachAgentLastCalled(t *testing.T) {
	w := idle(t)
	w.Care("install", "--agents=claude,gemini").OK()
	w.Care("doctor").OK().Says("claude has never called", "gemini has never called")
	workIn(w, "s", w.Repo)
	forgetLeases(w)
	w.Care("doctor").OK().Says("claude last called", "gemini has never called")

	w.Sh(`sed 's/^{/{"disableAllHooks": true,/' ~/.claude/settings.json >~/new; cp ~/new ~/.claude/settings.json`)
	w.Care("doctor").Exit(1).Says("disableAllHooks")
}

func TestDoctorKnowsWhichHooksCodexHasApproved(t *testing.T) {
	w := idle(t)
	w.Sh(`mkdir ~/dotfiles; ln -s dotfiles ~/.codex
		echo '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}' >~/.codex/hooks.json`)
	w.Care("install", "--agents=codex").OK()
	approve := func(place, more string) {
		const entry = "[hooks.state.\"%s:%s\"]\r\ntrusted_hash = \"sha256:0\"\r\n%s\r\n"
		w.Sh(`printf %s "$1" >>~/.codex/config.toml`, fmt.Sprintf(entry, w.Path("dotfiles/hooks.json"), place, more))
	}
	w.Care("doctor").Exit(1).Says("SessionEnd, SessionStart, Stop, which have not been approved", "/hooks")
	approve("session_start:0:0", "")
	approve("session_end:0:0", "")
	approve("stop:0:0", "") // the user's own
	w.Care("doctor").Exit(1).Says("our hooks for Stop, which")
	approve("stop:1:0", "")
	w.Care("doctor").OK().Says("codex has never called")
	w.Sh("echo 'enabled = false' >>~/.codex/config.toml")
	w.Care("doctor").Exit(1).Says("our hooks for Stop, which")
}

func TestTheReleasedShimOfClaudeWorksAndComesOut(t *testing.T) {
	w := idle(t)
	w.Care("install").OK()
	var entries []string
	for event, ours := range map[string]string{"SessionStart": "start", "CwdChanged": "touch", "Stop": "touch", "SessionEnd": "end"} {
		command := w.Path(".local/share/git-worktree-care/hooks/session") + " claude " + ours + " 2>/dev/null || true"
		entries = append(entries, fmt.Sprintf(`%q: [{"hooks": [{"command": %q, "timeout": 5, "type": "command"}]}]`, event, command))
	}
	w.Sh(`mkdir ~/.claude; echo "$1" >~/.claude/settings.json`, `{"a": 1, "hooks": {`+strings.Join(entries, ", ")+`}}`)
	workIn(w, "s", w.Add("topic", "echo work >notes"))
	w.Clean()
	resumeFrom(w, "s", w.Repo)
	sandbox.Equal(t, "notes", w.Sh("cat ~/topic/notes"), "work")
	w.Care("uninstall").OK()
	sandbox.Equal(t, "settings", w.Sh("cat ~/.claude/settings.json"), `{"a": 1}`)
}
