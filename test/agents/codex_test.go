package agents

import (
	"strings"
	"testing"
)

// tmux runs a command of the desk's own tmux server, which is in no worktree.
func (d desk) tmux(args ...string) string {
	d.T.Helper()
	return d.In("/").Run("tmux", append([]string{"-S", d.Path("tmux")}, args...)...).OK().Stdout
}

func (d desk) openTerminal(dir string, command ...string) {
	d.T.Helper()
	d.tmux(append([]string{"new-session", "-d", "-x", "150", "-y", "50", "-c", dir}, command...)...)
}

// answer waits for a phrase on the terminal, and then presses keys.
func (d desk) answer(phrase string, keys ...string) {
	d.T.Helper()
	if !eventually(func() bool { return strings.Contains(d.tmux("capture-pane", "-p"), phrase) }) {
		d.T.Fatalf("the terminal never said %q:\n%s", phrase, d.tmux("capture-pane", "-p"))
	}
	d.tmux(append([]string{"send-keys"}, keys...)...)
}

// approveCodexHooks does so as a user would, and requires that doctor sees the difference.
func (d desk) approveCodexHooks() {
	d.Care("doctor").Exit(1).Says("have not been approved")
	d.openTerminal(d.Repo, "codex", "--no-daemon")
	d.answer("Trust and continue", "Enter")
	d.answer("Trust all and continue", "2")
	d.answer("› 2. Trust all", "Enter")
	d.Await(`care doctor | grep -q "codex has never called"`)
	d.killLeftovers()
}

func TestAThreadThatCodexHasLoadedHoldsItsWorktree(t *testing.T) {
	d := newDesk(t, codex)
	d.endTurn(d.beginTurn(d.Repo, d.askInNewWorktree))
	session, worktree := d.lastCall("start")
	d.Verdict(worktree, "remove empty")

	d.Sh("rm ~/calls")
	d.openTerminal(d.Repo, "codex", "resume", session)
	d.answer("Use session directory", "Enter")
	d.awaitVerdict(worktree, "keep session")
	d.Sh("test ! -e ~/calls") // no hook runs before the first prompt

	// The daemon has the thread, and drops it about a minute after its terminal has gone.
	d.Sh(`kill -9 "$1"`, strings.TrimSpace(d.tmux("display-message", "-p", "#{pane_pid}")))
	d.awaitVerdict(worktree, "remove empty")
}

func TestCodexsDaemonIsNamedWithHowToStopIt(t *testing.T) {
	d := newDesk(t, codex)
	topic := d.Add("topic", "")
	d.openTerminal(topic, "codex")
	d.answer("mock default", "hello")
	d.answer("› hello", "Enter")
	d.answer("• done", "/quit")
	d.answer("› /quit", "Enter")
	d.awaitVerdict(topic, "keep process")
	d.Care("status", topic).Says("in use by Codex's daemon")

	_, pids, _ := strings.Cut(d.Status(topic).Hint, ": kill ")
	pids, _, _ = strings.Cut(pids, ";")
	d.Sh("kill " + pids)
	d.awaitVerdict(topic, "remove empty")
}
