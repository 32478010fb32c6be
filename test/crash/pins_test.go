package crash_test

import (
	"fmt"
	"testing"

	"worktree-care/test/sandbox"
)

const (
	outputBases = ".cache/bazel/_bazel_me"
	// outside gives a worktree two output bases, of which one also holds data.
	outside = `; for base in ~/` + outputBases + `/plain ~/` + outputBases + `/mixed; do
		build "$base/execroot"; build "$base/external"; printf %s "$PWD" >"$base/DO_NOT_BUILD_HERE"
		done; echo mine >"$base/notes"; echo secret >"$base/execroot/deploy.key"`

	agentsFolder   = ".codex/worktrees/1a2b"
	deadAgentsLock = "claude session wt (pid 9999999 start 1)"
)

//nolint:gochecknoinits // TestKills takes its scenarios from one list
func init() {
	scenarios = append(scenarios,
		scenario{name: "trim of outside output", more: outside, config: trimsNow, command: "clean", check: func(w *sandbox.World, wt likeness) {
			outsideIsWholeOrGone(w)
			inPlace(w, wt)
		}},
		scenario{name: "removal with outside output", more: outside, command: "remove --force wt", check: func(w *sandbox.World, wt likeness) {
			sandbox.Equal(w.T, "the output base is there", outsideIsWholeOrGone(w), w.Exists("wt"))
			wholeOrRestorable(w, wt)
		}},
		scenario{name: "removal that leaves no litter", config: []string{"deleteEmptyBranch", "true"}, command: "remove --force task",
			prepare: func(w *sandbox.World) {
				w.Sh(`git worktree add -q -b task ~/` + agentsFolder + `/repo; echo notes >~/` + agentsFolder + `/repo/notes`)
			},
			check: func(w *sandbox.World, _ likeness) {
				sandbox.Equal(w.T, "the agent's folder is there", w.Exists(agentsFolder), w.Exists(agentsFolder+"/repo"))
				likeness{path: w.Path(agentsFolder + "/repo")}.bringBack(w)
				sandbox.Equal(w.T, "the worktree", w.In(agentsFolder+"/repo").Sh(`git status -sb`), "## task\n?? notes")
			}},
	)
}

// outsideIsWholeOrGone requires the data, and all of the output or none. It reports whether the output is there.
func outsideIsWholeOrGone(w *sandbox.World) bool {
	w.T.Helper()
	want := "./mixed/DO_NOT_BUILD_HERE ./mixed/execroot/deploy.key ./mixed/notes"
	whole := w.Exists(outputBases + "/plain")
	if whole {
		want = "./mixed/DO_NOT_BUILD_HERE ./mixed/execroot/deploy.key ./mixed/execroot/pkg/blob ./mixed/external/pkg/blob " +
			"./mixed/notes ./plain/DO_NOT_BUILD_HERE ./plain/execroot/pkg/blob ./plain/external/pkg/blob"
	}
	sandbox.Equal(w.T, "outside output", w.In(outputBases).Sh(`echo $(find . -type f | LC_ALL=C sort)`), want)
	return whole
}

// TestKillBetweenOutsideFolders pins the instant that the quick form of TestKills seldom picks.
func TestKillBetweenOutsideFolders(t *testing.T) {
	for step, stays := range map[string]bool{"aside": true, "drop outside": false} {
		t.Run(step, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", "true"+outside)
			killAt(w, step, "remove", "wt")
			w.Care("clean").OK()
			tidy(w)
			sandbox.Equal(t, "the output stays", outsideIsWholeOrGone(w), stays)
		})
	}
}

func TestBuildThatStartsOutsideMeanwhile(t *testing.T) {
	const write = `mkdir -p "$BASE/execroot"; echo new >"$BASE/execroot/new"`
	for name, c := range map[string]struct{ command, step, script, reason string }{
		"new file in a trim":       {"trim", "rename", write, "recent"},
		"folder anew in a removal": {"remove", "aside", write, "recent"},
		"process in a removal":     {"remove", "verify", `echo >go; read -r _ <ready`, "process"},
		"process in a trim":        {"trim", "rename", `echo >go; read -r _ <ready`, "process"},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", "true"+outside)
			w = w.With("BASE=" + w.Path(outputBases+"/plain"))
			build := w.In(w.Home).Background(`mkfifo go ready; read -r _ <go; cd "$BASE"; echo >~/ready; exec sleep 600`)
			w.Await(`test -p ~/ready`)
			refusal := at(w, c.step, c.script).Care("--json", c.command, "wt").Exit(3)
			build.Kill()
			sandbox.Equal(t, "the reason", sandbox.JSON[sandbox.Failure](refusal).Error.Code, c.reason)
			if c.script == write {
				w.Sh(`rm "$BASE/execroot/new"`)
			}
			sandbox.Equal(t, "the output stays", outsideIsWholeOrGone(w), true)
			tidy(w)
		})
	}
}

// killAtRenames is TestKills for what tidy would take for debris. The quick form kills before each rename, and
// the long form at every step.
func killAtRenames(t *testing.T, s scenario) {
	r := newCopiedRange(t, s)
	for i, step := range r.steps {
		if step != "rename" && !sandbox.Long() {
			continue
		}
		r.reset()
		if r.launch(fmt.Sprint("FAULT_KILL_AT=", i+1)).Wait().Code == killed {
			r.kills++
		}
		t.Logf("after a kill at step %d (%s)", i+1, step)
		awaitOrphans(r.w)
		r.w.Run(sandbox.Program, "clean").OK()
		s.check(r.w, r.wt)
		tidy(r.w)
	}
	if r.kills == 0 {
		t.Error("the command was never killed")
	}
}

func TestKillsUnderALapsedLock(t *testing.T) {
	killAtRenames(t, scenario{
		prepare: func(w *sandbox.World) { w.Sh(`git worktree lock --reason "$1" ~/wt`, deadAgentsLock) },
		config:  []string{"keepStaleLock", "0"},
		command: "remove --force wt",
		check: func(w *sandbox.World, wt likeness) {
			if w.Exists("wt") {
				sandbox.Equal(w.T, "the lock", w.Sh(`cat .git/worktrees/wt/locked; git worktree unlock ~/wt`), deadAgentsLock)
			}
			wholeOrRestorable(w, wt)
		},
	})
}

func TestKillsWhileForgetting(t *testing.T) {
	killAtRenames(t, scenario{
		prepare: func(w *sandbox.World) { w.Sh(`rm -r ~/wt`) },
		command: "remove --force wt",
		check: func(w *sandbox.World, _ likeness) {
			w.Sh(`test ! -e .git/worktrees/wt || care remove --force wt; care restore wt; grep -q staged ~/wt/file`)
		},
	})
}

func TestOutsideOutputGoesBackWithItsWorktree(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", work+outside)
	at(w, "delete", `echo late >"$(echo .worktree-care-*)/late"; kill -9 $PPID`).Care("remove", "--force", "wt").Exit(killed)
	w.Care("clean").OK()
	sandbox.Equal(t, "the late write", w.Sh("cat ~/wt/late"), "late")
	sandbox.Equal(t, "the output base is there", outsideIsWholeOrGone(w), true)
}
