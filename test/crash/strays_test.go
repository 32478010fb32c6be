package crash_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// forget makes ~/wt a stray whose repository is there.
func forget(w *sandbox.World) { w.Sh(`rm -r ~/repo/.git/worktrees/wt`) }

// orphan makes ~/wt a stray whose repository is gone. Its .git file is then not the one that was remembered.
func orphan(w *sandbox.World) {
	forget(w)
	w.Sh(`echo "gitdir: $HOME/gone/.git/worktrees/wt" >~/wt/.git`)
}

func then(steps ...func(*sandbox.World)) func(*sandbox.World) {
	return func(w *sandbox.World) {
		for _, step := range steps {
			step(w)
		}
	}
}

func removeStray(w *sandbox.World) { w.Care("remove", "--force", "../wt").OK() }

func init() { scenarios = append(scenarios, strayScenarios...) }

var strayScenarios = []scenario{
	{name: "removal of a stray", prepare: forget, command: "remove --force ../wt", check: strayIsWhole},
	{name: "removal of an orphan", long: true, prepare: orphan, command: "remove --force ../wt", check: strayIsWhole},
	{name: "restore of an orphan", prepare: then(orphan, removeStray), command: "restore ../wt", check: strayIsWhole},
	{
		name: "restore of a stray into an empty folder", long: true, command: "restore ../wt",
		prepare: then(forget, removeStray, func(w *sandbox.World) { w.Sh(`mkdir ~/wt`) }),
		check: func(w *sandbox.World, wt likeness) {
			w.Try(`rmdir ~/wt`) // if it is still empty
			strayIsWhole(w, wt)
		},
	},
	{
		name: "removal of an orphan that turns back", prepare: orphan, env: lateWrite, command: "remove --force ../wt",
		check: func(w *sandbox.World, wt likeness) {
			takeLateWrite(w, "wt/src")
			strayIsWhole(w, wt)
		},
	},
	{
		name: "recovery of an orphan's deletion", long: true, command: "clean", check: strayIsWhole,
		prepare: then(orphan, crash("delete", nil, "remove --force ../wt")),
	},
}

// strayIsWhole requires every entry of ~/wt, after a restore if it is gone.
func strayIsWhole(w *sandbox.World, wt likeness) {
	w.T.Helper()
	if !w.Exists(wt.path) {
		w.Run(sandbox.Program, "restore", wt.path).OK()
	}
	want := maps.Clone(wt.files)
	maps.Copy(want, wt.build)
	got := w.Snapshot(wt.path)
	w.Sh(`grep -q 'worktrees/wt$' ~/wt/.git`)
	want[".git"] = got[".git"]
	sandbox.Equal(w.T, "files", untimed(got), untimed(want))
}

func TestStrayKilledAtEachPhase(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"verify", "aside", "delete", "rmdir", "drop admin"} {
		t.Run(step, func(t *testing.T) {
			w, wt := withWork(t)
			orphan(w)
			killAt(w, step, "remove", "--force", "../wt")
			sandbox.Equal(t, "a folder that is aside counts as a stray",
				strings.Contains(configured(w, "root", w.Home).Care("list").OK().Stdout, ".worktree-care-"), false)
			w.Care("clean").OK()
			tidy(w)
			sandbox.Equal(t, "it was rolled back", w.Exists("wt"), step == "verify" || step == "aside")
			sandbox.Equal(t, "it has an archive", len(w.Archives()) == 1, !w.Exists("wt"))
			strayIsWhole(w, wt)
		})
	}
}

func TestWriterAtEachStepOfAStraysRemoval(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"open file", "cwd", "absolute path", "mkdir -p", "rename"} {
		steps := slices.Clone(removalSteps)
		if !sandbox.Long() {
			steps = []string{lastChance[name]}
		}
		for _, step := range steps {
			t.Run(name+" at "+step, func(t *testing.T) {
				w, _ := withWork(t)
				orphan(w)
				writer := w.In(w.Home).Background(`mkfifo go ready; read -r _ <go; trap 'echo >~/ready' EXIT
					` + writers[name].setUp + `
					write() { n=write-$1; if ` + writers[name].write + `; then echo "$n" >>~/written; fi; }
					write 1; trap - EXIT; echo >~/ready; read -r _ <~/go; write 2`)
				w.Await(`test -p ~/ready`)
				if ended := at(w, step, `echo >go; read -r _ <ready`).Care("remove", "--force", "../wt"); ended.Code != 0 {
					ended.Exit(3)
				}
				release := w.Background(`echo >~/go`) // waits for ever if the writer could not get in
				writer.Wait()
				release.Kill()
				if step == lastChance[name] && !w.Exists("written") {
					t.Fatal("the writer got no write in")
				}
				tidy(w)
				// What was written once the removal was over is in a new folder.
				w.Sh(`mkdir ~/later; if [ ! -e ~/wt/.git ]; then [ ! -e ~/wt ] || mv ~/wt ~/later; care restore ~/wt; fi
					touch ~/written; for n in $(cat ~/written); do grep -rqx "$n" ~/wt ~/later; done
					test "$(cat ~/wt/.env)" = secret`)
			})
		}
	}
}

func TestSessionThatStartsDuringAStraysRemovalNeverMissesItsFolder(t *testing.T) {
	w, wt := withWork(t)
	forget(w)
	at(w, "write journal", `git worktree-care session start --id job --cwd wt`).
		Care("remove", "--force", "../wt").Exit(3).Says("session")
	tidy(w)
	sandbox.Equal(t, "it stays", w.Exists("wt"), true)
	strayIsWhole(w, wt)
}

func TestNewWorktreeTakesThePathOfAStrayThatIsAside(t *testing.T) {
	w := sandbox.New(t)
	const path = "repo/.claude/worktrees/x"
	w.Sh(`mkdir -p .claude/worktrees/x; echo mine >.claude/worktrees/x/notes`)
	at(w, "aside", `git -C repo worktree add -q .claude/worktrees/x`).
		Care("remove", "--force", w.Path(path)).Exit(3).Says("the stray that was there is at")
	sandbox.Equal(t, "the new worktree", w.In(path).Sh(`git status -s`), "")
	sandbox.Equal(t, "the stray", w.Sh(`cat .claude/worktrees/x.before-*/notes`), "mine")
	tidy(w)
}
