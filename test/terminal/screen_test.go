package terminal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"

	"worktree-care/test/sandbox"
)

func TestTablesFitAndAlign(t *testing.T) {
	for _, columns := range []int{50, 80, 160} {
		t.Run(fmt.Sprint(columns), func(t *testing.T) {
			w := sandbox.New(t)
			for _, name := range []string{"plain", "日本語の作業", strings.Repeat("長い", 21)} {
				w.Add(name, "")
			}
			shown := open(w, columns, "git worktree-care list; git worktree-care du").await("[exit 0]").text("-S", "-")
			starts := map[int]int{}
			for line := range strings.Lines(shown) {
				line = strings.TrimRight(line, " \n")
				isCommand := strings.HasPrefix(line, "    git ") // which is copied, and so never wrapped
				if displaywidth.String(line) > columns && !isCommand {
					t.Errorf("too wide: %s", line)
				}
				if before, _, found := strings.Cut(line, "  keep"); found {
					starts[displaywidth.String(before)]++
				}
			}
			if len(starts) != 1 || strings.Contains(shown, "Reading") {
				t.Errorf("the ACTION column starts at %v:\n%s", starts, shown)
			}
		})
	}
}

func TestColour(t *testing.T) {
	for script, coloured := range map[string]bool{
		"git worktree-care":                          true,
		"NO_COLOR=1 git worktree-care":               false,
		"git -c color.ui=never worktree-care":        false,
		"git -c color.ui=always worktree-care | cat": false,
	} {
		t.Run(script, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("topic", "")
			sandbox.Equal(t, "coloured", strings.Contains(open(w, 80, script).await("[exit 0]").text("-e"), "\x1b["), coloured)
		})
	}
}

const untilGo = `touch ~/began; until [ -e ~/go ]; do sleep 0.1; done`

func TestListDrawsItsRowsBeforeTheirFacts(t *testing.T) {
	w := sandbox.New(t)
	w.Add("quick", "")
	w.Care("new", "slow", "--ticket", "T").OK()
	w.Config("ticketCommand", untilGo+"; echo open")
	s := open(w, 80, "git worktree-care").await("slow … … …").await("Reading worktrees: 1 of 2")
	w.Sh("touch ~/go")
	if shown := s.await("[exit 0]").text(); strings.Contains(shown, "…") || strings.Count(shown, "WORKTREE") != 1 {
		t.Errorf("the first drawing is still there:\n%s", shown)
	}
}

func TestCtrlCStopsAPassCleanly(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	before := w.Snapshot(w.Add("topic", "echo work >notes"))
	w.Config("preRemove", untilGo)
	s := open(w, 80, "git-worktree-care clean").await("Reclaiming: 0 of 1")
	w.Await("[ -e ~/began ]")
	s.press("C-c").await("error: interrupted").await("[exit 1]")
	sandbox.Equal(t, "files", w.Snapshot(w.Path("topic")), before)
	w.Care("doctor").OK()
}

func TestThePicker(t *testing.T) {
	w := sandbox.New(t)
	w.Config("keepRecent", "0", "keepPushed", "0", "keepBuildOutput", "0")
	w.Add("a-big", "build; build node_modules/more")
	w.Add("b-dirty", "build; echo work >notes")
	w.Add("c-locked", "git worktree lock .")
	w.Care("clean", "-i").Exit(2).Says("needs a terminal")
	s := open(w, 80, `git worktree-care clean -i; git-worktree-care clean -i; stty -a | grep -o ' echo '; git worktree-care clean -i`)
	s.await("> [x] remove a-big").await("[x] trim b-dirty").await("- keep c-locked").await("2 of 3 ticked")
	s.press("q").await("Nothing was changed").await("2 of 3 ticked").press("C-c").await("interrupted hint: run the command again to go on echo").await("2 of 3 ticked")
	s.press("Space", "Down", "Space", "Down", "Space").await("[ ] keep a-big").await("[x] remove b-dirty").await("> - keep c-locked").await("1 of 3 ticked")
	s.press("Enter").await("Removed b-dirty").await("[exit 0]")
	sandbox.Equal(t, "left", w.Sh("cd; ls -d ?-* a-big/node_modules | xargs"), "a-big a-big/node_modules c-locked")
}

func TestThePickerTrimsWhatAPassWouldNot(t *testing.T) {
	w := sandbox.New(t)
	// Sizes from 10 MiB show no tenths, which would differ between file systems.
	w.Add("topic", "touch Cargo.toml; mkdir -p target/debug; head -c 12582912 /dev/urandom >target/debug/app.rlib")
	s := open(w, 80, "git worktree-care clean -i").await("SIZE FREES").await("[ ] keep topic 12 MiB (12 MiB)")
	s.press("Space").await("[x] trim topic 12 MiB 12 MiB").press("Enter").await("Trimmed topic").await("[exit 0]")
	sandbox.Equal(t, "the output is there", w.Exists("topic/target/debug"), false)
}

func TestWhatIsUsedAfterItWasTickedStays(t *testing.T) {
	w := sandbox.New(t)
	w.Add("topic", "")
	s := open(w, 80, "git worktree-care clean -i").await("0 of 1 ticked").press("Space").await("[x] remove topic")
	w.Sh("echo work >~/topic/notes")
	s.press("Enter").await("Kept topic: it was used after").await("[exit 0]")
}

func TestIntegrateShowsThePlanAndAsks(t *testing.T) {
	w := sandbox.New(t)
	w.Add("topic", "commit work; care validate")
	s := open(w, 80, "git worktree-care integrate topic adopt; echo first $?; git worktree-care integrate topic adopt")
	s.await("Edit work").await("[y/N]").press("Enter").await("first 3")
	sandbox.Equal(t, "landed after no", w.Exists("repo/work"), false)
	s.press("y", "Enter").await("[exit 0]")
	sandbox.Equal(t, "landed after yes", w.Exists("repo/work"), true)
}

func TestACommandGetsTheTerminalAndOneCtrlC(t *testing.T) {
	w := sandbox.New(t)
	w.Add("topic", "")
	w.Sh(`echo 'trap "echo caught >>~/signals" INT; [ -t 0 ] && echo ready; until read -r line; do :; done; exit "$line"' >~/guest`)
	s := open(w, 80, "git-worktree-care open topic -- sh ~/guest").await("ready").press("C-c")
	w.Await("[ -s ~/signals ]")
	s.press("5", "Enter").await("[exit 5]")
	sandbox.Equal(t, "signals", w.Sh("cat ~/signals"), "caught")
}
