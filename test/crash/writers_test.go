package crash_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

// writers each write "$n" once to the worktree ~/wt, after their set-up, and fail if that fails.
var writers = map[string]struct{ setUp, write string }{
	"open file":     {`exec 3>>~/wt/src/log`, `echo "$n" >&3`},
	"cwd":           {`cd ~/wt/src`, `echo "$n" >"new-$n"`},
	"absolute path": {`true`, `echo "$n" >>~/wt/notes`},
	"mkdir -p":      {`true`, `mkdir -p ~/wt/src/out && echo "$n" >>~/wt/src/out/log`},
	"rename":        {`true`, `echo "$n" >~/draft && mv ~/draft ~/wt/"moved-$n"`},
	"commit":        {`true`, `git -C ~/wt commit -q --allow-empty -m "$n"`},
	"ref":           {`true`, `git --git-dir ~/repo/.git/worktrees/wt update-ref "refs/worktree/$n" HEAD`},
}

// allWritesAreThere requires each line of ~/written in the worktree or in what git says of it, after a restore if it is gone.
func allWritesAreThere(w *sandbox.World, wt likeness) {
	w.T.Helper()
	w.Run(sandbox.Program, "clean").OK()
	tidy(w)
	if !w.Exists("wt/.git") {
		// What was written once the removal was over is in a new folder.
		w.Sh(`if [ -e ~/wt ]; then mv ~/wt ~/later; fi; care restore wt`)
	}
	found := strings.Fields(w.In("wt").Sh(`git log --format=%s; git for-each-ref --format='%(refname:lstrip=2)' refs/worktree
		mkdir -p ~/later; find . ~/later -name node_modules -prune -o -type f -exec cat {} +`))
	for _, n := range strings.Fields(w.Sh(`touch ~/written; cat ~/written`)) {
		if !slices.Contains(found, n) {
			w.T.Fatalf("the write %s succeeded, and is lost", n)
		}
	}
	now := w.Snapshot(wt.path)
	for rel, entry := range wt.files {
		if !strings.HasPrefix(entry, "d") && rel != "notes" {
			sandbox.Equal(w.T, rel, now[rel], entry)
		}
	}
}

// removalSteps are the instants between which a removal's checks lie.
var removalSteps = []string{"write journal", "write piece", "verify", "rename", "aside", "delete", "drop admin"}

// lastChance is the last of them at which each writer can get in.
var lastChance = map[string]string{
	"open file": "rename", "cwd": "rename", "absolute path": "rename", "rename": "rename", "commit": "rename", "mkdir -p": "delete", "ref": "delete",
}

func TestWriterAtEachStepOfARemoval(t *testing.T) {
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(writers)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			steps := removalSteps
			if !sandbox.Long() {
				steps = []string{lastChance[name]}
			}
			for _, step := range steps {
				t.Log("at the step", step)
				w := sandbox.Another(t).Seed()
				wt := remember(w, w.Add("wt", work))
				// It gets ready at the step and writes at once, and again when the command is over.
				writer := w.In(w.Home).Background(`mkfifo go ready; read -r _ <go; trap 'echo >~/ready' EXIT; ` + writers[name].setUp + `
					write() { n=write-$1; if ` + writers[name].write + `; then echo "$n" >>~/written; fi; }
					write 1; trap - EXIT; echo >~/ready; read -r _ <~/go; write 2`)
				w.Await(`test -p ~/ready`)
				ended := at(w, step, `echo >go; read -r _ <ready`).Care("remove", "--force", "wt")
				if ended.Code != 0 {
					ended.Exit(3)
				}
				release := w.Background(`echo >~/go`) // waits for ever if the writer could not get in
				writer.Wait()
				release.Kill()
				if step == lastChance[name] && !w.Exists("written") {
					t.Fatal("the writer got no write in")
				}
				allWritesAreThere(w, wt)
			}
		})
	}
}

func TestFreeRunningWriters(t *testing.T) {
	t.Parallel()
	names := slices.Sorted(maps.Keys(writers))
	for _, i := range sandbox.Random(t).Perm(len(names))[:rounds(2, len(names))] {
		name := names[i]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := sandbox.Random(t)
			for range rounds(1, 15) {
				// Counting steps spreads the starts over the removal, however fast the machine is.
				start := 20 + random.IntN(100)
				for !raceWriter(t, name, start) {
					if start == 0 {
						t.Fatal("the writer never got a write in during a removal")
					}
					start /= 2
				}
			}
		})
	}
}

// raceWriter starts a writer at a step of a removal, and requires that no write is lost. It reports
// whether there was a race: a writer that comes too late finds the removal over, or no worktree.
func raceWriter(t *testing.T, name string, start int) bool {
	t.Log("from step", start)
	w := sandbox.Another(t).Seed()
	wt := remember(w, w.Add("wt", work))
	steps := w.Path("steps")
	removal := w.Faulty("FAULT_TRACE="+steps).Start(sandbox.Program, "remove", "--force", "wt")
	running := awaitStep(steps, start, removal)
	w.Try(writers[name].setUp + `
		for i in $(seq 40); do n=write-$i; if ` + writers[name].write + `; then echo "$n" >>~/written; fi; done`)
	removal.Wait()
	wrote := w.Exists("written")
	allWritesAreThere(w, wt)
	return running && wrote
}

// awaitStep returns true once a job has traced that many steps, or false if it ends first.
func awaitStep(trace string, n int, job sandbox.Job) bool {
	ended := make(chan sandbox.Result, 1)
	go func() { ended <- job.Wait() }()
	for len(ended) == 0 {
		if data, _ := os.ReadFile(trace); strings.Count(string(data), "\n") >= n {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

func TestBuildThatStartsDuringATrim(t *testing.T) {
	for name, c := range map[string]struct{ step, script, want string }{
		"new file":    {"rename", `echo new >wt/node_modules/pkg/new`, "keep recent"},
		"folder anew": {"parked", `mkdir -p wt/node_modules/pkg; echo new >wt/node_modules/pkg/new`, "keep recent"},
		"process":     {"parked", `echo >go; read -r _ <ready`, "keep process"},
	} {
		t.Run(name, func(t *testing.T) {
			w, wt := withWork(t)
			// A command line that named the worktree would keep it before the trim began.
			build := w.In(w.Home).With("WORKTREE=" + wt.path).Background(`mkfifo go ready; read -r _ <go
				cd "$WORKTREE"; echo >~/ready; read -r _ <~/go; echo new >node_modules/pkg/new`)
			w.Await(`test -p ~/ready`)
			outcome(at(configured(w, trimsNow...), c.step, c.script), c.want)
			if name == "process" {
				w.Sh(`echo >~/go`)
				build.Wait().OK()
			}
			sandbox.Equal(t, "the new file", w.Sh(`cat "$1"; rm "$1"`, filepath.Join(wt.path, "node_modules/pkg/new")), "new")
			sandbox.Equal(t, "the build output", untimed(buildOf(w, wt.path)), untimed(wt.build))
			tidy(w)
		})
	}
}
