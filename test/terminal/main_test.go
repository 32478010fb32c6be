// Package terminal tests what a person sees and types, in a real pseudo-terminal and real shells.
package terminal

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

// screen is a tmux pane.
type screen struct{ w *sandbox.World }

const tmux = `tmux -u -S "$TMPDIR/tmux" -f /dev/null `

// open runs a script in a terminal that many columns wide. When it ends, the pane shows its exit code.
func open(w *sandbox.World, columns int, script string) screen {
	w.T.Helper()
	w.Need("tmux")
	w.T.Cleanup(func() { w.Try(tmux + "kill-server") })
	w.Sh(tmux+`new-session -d -x "$1" -y 30 sh -c "trap : INT; $2"'; echo "[exit $?]"; exec cat'`, strconv.Itoa(columns), script)
	return screen{w}
}

func (s screen) press(keys ...string) screen {
	s.w.T.Helper()
	s.w.Sh(tmux+`send-keys "$@"`, keys...)
	return s
}

// text is the pane, with lines that the terminal had to wrap joined again. With "-e", it has the colours.
func (s screen) text(flags ...string) string {
	s.w.T.Helper()
	return s.w.Sh(tmux+`capture-pane -p -J "$@"`, flags...)
}

func (s screen) await(phrase string) screen {
	s.w.T.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(strings.Join(strings.Fields(s.text()), " "), phrase); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.w.T.Fatalf("never saw %q on:\n%s", phrase, s.text())
		}
	}
	return s
}
