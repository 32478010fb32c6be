package crash_test

import (
	"testing"

	"worktree-care/test/sandbox"
)

const (
	outputBases = ".cache/bazel/_bazel_me"
	// outside gives a worktree two output bases, of which one also holds data.
	outside = `; for base in ~/` + outputBases + `/plain ~/` + outputBases + `/mixed; do
		build "$base/execroot"; build "$base/external"; printf %s "$PWD" >"$base/DO_NOT_BUILD_HERE"
		done; echo mine >"$base/notes"; echo secret >"$base/execroot/deploy.key"`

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
