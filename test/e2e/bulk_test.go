package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// acted requires the results of a command that reclaims.
func acted(w *sandbox.World, want verdicts, args ...string) {
	w.T.Helper()
	got := verdicts{}
	for _, r := range sandbox.Ask[struct{ Results []sandbox.Outcome }](w, args...).Results {
		got[filepath.Base(r.Path)] = r.Action + " " + r.Reason
	}
	sandbox.Equal(w.T, strings.Join(args, " "), got, want)
}

func TestTrimByNameSkipsTheWaitsAndSaysHowToUndo(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "build; echo edit >>file")
	w.Add("other", "build")
	before := w.Snapshot(w.Path("wt"))
	w.Care("trim", "-n", "wt").OK().StdoutSays("Would trim wt")
	sandbox.Equal(t, "files after a dry run", w.Snapshot(w.Path("wt")), before)

	_, undo, _ := strings.Cut(w.Care("trim", "wt").OK().Stdout, "undo: ")
	w.Sh("test ! -e ~/wt/node_modules; test -d ~/other/node_modules")
	acted(w, verdicts{"wt": "keep no-output"}, "trim", "wt")
	w.Sh(undo)
	sandbox.Equal(t, "files after the undo", w.Snapshot(w.Path("wt")), before)
}

func TestTrimLeavesWhatIsInUse(t *testing.T) {
	w := sandbox.New(t)
	w.Add("free", "build; git init -q ignored")
	w.Add("locked", "build; git worktree lock .")
	w.Add("leased", "build; git worktree-care session start --id job")
	w.Add("here", "build")
	fails(w, 3, "locked", "trim", "locked")
	fails(w, 3, "session", "trim", "leased")
	fails(w, 2, "usage", "trim", "free", "--merged")
	want := verdicts{"free": "trim requested", "locked": "keep locked", "leased": "keep session", "here": "keep process"}
	acted(w.In("here"), want, "trim")
	sandbox.Equal(t, "what is left", w.Sh("cd; echo */node_modules"), "here/node_modules leased/node_modules locked/node_modules")
}

func TestSelectingTheMergedAndTheOld(t *testing.T) {
	w := sandbox.New(t)
	for _, name := range []string{"merged", "squashed", "edited", "unmerged"} {
		w.Add(name, "echo x >"+name+"; git add .; git commit -qm "+name+"; build")
	}
	w.Add("empty", "build")
	w.Sh("git merge -q --no-edit merged edited; git merge -q --squash squashed; git commit -qm all; echo y >~/edited/edited")
	age(w, "squashed", 2*day)
	age(w, "empty", 2*day)

	listed(w, verdicts{"merged": "keep recent", "squashed": "remove finished"}, "--merged")
	listed(w, verdicts{"empty": "keep waiting", "squashed": "remove finished"}, "--older-than", "36h")
	listed(w, verdicts{"squashed": "remove finished"}, "--merged", "--older-than", "1 day")
	fails(w, 2, "usage", "remove", "--older-than", "6M")
	fails(w, 2, "usage", "archives", "drop", "--older-than", "6m").Says("6mo or 6min")
	listed(w, verdicts{"empty": "keep waiting", "squashed": "remove finished"}, "--older-than", "90m")
	fails(w, 2, "usage", "remove", "--older-than", "7")
	acted(w, verdicts{}, "remove", "--older-than", "3d")
	acted(w, verdicts{"empty": "trim requested", "squashed": "trim requested"}, "trim", "--older-than", "1d")
	acted(w, verdicts{"merged": "remove finished", "squashed": "remove finished"}, "remove", "--merged", "--force")
	w.Care("remove", "--merged").OK().StdoutSays("No worktree matches")
	listed(w, verdicts{"edited": "keep recent", "unmerged": "keep recent", "empty": "keep waiting"})
}

func TestWorktreeThatNoLongerFitsTheSelectionStays(t *testing.T) {
	for command, write := range map[string]string{
		"trim --older-than 1d":    "touch ~/wt/new",
		"remove --older-than 1d":  "touch ~/wt/new",
		"remove --merged --force": "echo edit >>~/wt/new",
	} {
		t.Run(command, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", "echo x >new; git add .; git commit -qm new; build")
			w.Sh("git merge -q wt")
			age(w, "wt", 2*day)
			late := w.Faulty("FAULT_RUN_AT=selected", "FAULT_RUN="+write)
			late.Care(strings.Fields(command)...).Says("it was used after it was selected")
			sandbox.Equal(t, "its build output is there", w.Exists("wt/node_modules"), true)
		})
	}
}

type undone struct{ Restored, Skipped []struct{ Path string } }

func TestRestoreLastUndoesOneWholePass(t *testing.T) {
	w := idle(t)
	w.Add("earlier", "")
	w.Care("remove", "earlier").OK()
	w.Add("goes", "echo work >notes; build")
	w.Add("stays", "build; git init -q ignored")
	w.Add("compiled", "touch Cargo.toml; build target/debug/deps; git init -q ignored")
	fails(w.In(w.Sh("git init -q ~/another; echo ~/another")), 2, "not-found", "restore", "--last")
	stays := w.Snapshot(w.Path("stays"))
	goes := pictureOf(w, "goes")
	w.Care("clean").OK().StdoutSays("1 removed, 2 trimmed", "restore --last")
	w.Care("clean").OK() // a pass that took nothing is not the last
	got := sandbox.Ask[undone](w, "restore", "--last")
	sandbox.Equal(t, "restored and skipped", []int{len(got.Restored), len(got.Skipped)}, []int{2, 1})
	sandbox.Equal(t, "goes", pictureOf(w, "goes"), goes)
	sandbox.Equal(t, "stays", w.Snapshot(w.Path("stays")), stays)

	got = sandbox.Ask[undone](w, "restore", "--last")
	sandbox.Equal(t, "the second time", []int{len(got.Restored), len(got.Skipped)}, []int{0, 3})
	sandbox.Equal(t, "an earlier removal is undone", w.Exists("earlier"), false)
}

func TestRestoreLastFillsAWorktreeThatWasMadeAnew(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "build")
	w.Sh("care trim wt; git worktree remove --force ~/wt; git worktree add -q ~/wt wt")
	w.Care("restore", "--last").OK()
	sandbox.Equal(t, "the folder is back", w.Exists("wt/node_modules"), true)
}

func TestRestoreLastGoesOnPastWhatItCannotDo(t *testing.T) {
	w := sandbox.New(t)
	fails(w, 2, "not-found", "restore", "--last")
	fails(w, 2, "usage", "restore", "--last", "a")
	for _, name := range []string{"a", "b", "c"} {
		w.Add(name, "")
	}
	w.Care("remove", "a", "b", "c").OK()
	w.Sh("mkdir ~/b; echo mine >~/b/notes")
	fails(w, 1, "occupied", "restore", "--last")
	w.Sh("test -f ~/a/file; test -f ~/c/file; test ! -e ~/b/file; rm -r ~/b")
	w.Care("restore", "--last").OK()
	w.Sh("test -f ~/b/file")
}

func TestRestoreLastUndoesACommandThatWasKilled(t *testing.T) {
	w := sandbox.New(t)
	w.Add("earlier", "")
	w.Add("wt", "build")
	w.Care("remove", "earlier").OK()
	before := pictureOf(w, "wt")
	for command, instant := range map[string]string{"remove": "delete", "trim": "trim"} {
		w.Faulty("FAULT_RUN_AT="+instant, "FAULT_RUN=kill -9 $PPID").Care(command, "wt")
		sandbox.Equal(t, "the folder is there after "+command, w.Exists("wt/node_modules"), false)
		w.Care("restore", "--last").OK()
		sandbox.Equal(t, "wt after "+command, pictureOf(w, "wt"), before)
	}
	sandbox.Equal(t, "an earlier removal is undone", w.Exists("earlier"), false)
}
