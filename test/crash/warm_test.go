package crash_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

// withDonor makes the worktree ~/donor, with an install in two folders, and ~/cold without.
func withDonor(t *testing.T) *sandbox.World {
	t.Helper()
	w := sandbox.New(t)
	w.Sh(`mkdir app; echo '{}' | tee app/package.json >package-lock.json; echo '{"workspaces": ["app"]}' >package.json
		git add -A; git commit -qm npm`)
	w.Add("donor", `mkdir -p node_modules/p app/node_modules/q; seq 900 >node_modules/p/a; seq 90 >app/node_modules/q/b
		echo '{}' >node_modules/.package-lock.json; find . -exec touch -t "$(ago 3600)" {} +`)
	w.Add("cold", "")
	return w
}

func TestAKilledWarmLeavesNoHalfFolder(t *testing.T) {
	for _, donor := range []string{"a checkout", "the store"} {
		t.Run(donor, func(t *testing.T) {
			w := withDonor(t)
			w.Sh("cp -a ~/donor ~/model")
			if donor == "the store" {
				w.Care("trim", "donor").OK()
			}
			w.Faulty("FAULT_TRACE="+w.Path("trace")).Run(sandbox.Program, "warm", "cold").OK()
			trace, err := os.ReadFile(w.Path("trace"))
			sandbox.Must(t, err)
			kills := 0
			for i, step := range strings.Split(strings.TrimSpace(string(trace)), "\n") {
				if strings.HasPrefix(step, "git ") {
					continue
				}
				kills++
				w.In("cold").Sh("rm -r node_modules app/node_modules")
				w.Faulty(fmt.Sprint("FAULT_KILL_AT=", i+1)).Run(sandbox.Program, "warm", "cold").Exit(killed)
				// The top folder is never there without the other.
				w.In("cold").Sh(`if [ -e node_modules ]; then diff -r -x .git . ../model; fi
					if [ -e app/node_modules ]; then diff -r app ../model/app; fi`)
				w.Care("warm", "cold").OK()
				w.Sh("diff -r -x .git ~/cold ~/model")
				tidy(w)
			}
			if kills < 5 {
				t.Errorf("only %d kills, in %s", kills, trace)
			}
		})
	}
}

func TestWarmGivesNothingOfADonorThatChanges(t *testing.T) {
	w := withDonor(t)
	at(w, "copy", "echo mine | dd of=donor/node_modules/p/a conv=notrunc").
		Run(sandbox.Program, "warm", "cold").Exit(1).StdoutSays("node_modules/p/a changed while it was being copied")
	sandbox.Equal(t, "what the worktree got", w.In("cold").Sh("git status --short --ignored"), "")
	tidy(w)
}

func TestWarmYieldsToAnInstallThatBeginsMeanwhile(t *testing.T) {
	w := withDonor(t)
	at(w, "copy", "mkdir -p cold/node_modules/new").Run(sandbox.Program, "warm", "cold").OK().StdoutSays("there already")
	sandbox.Equal(t, "what the worktree has", w.In("cold").Sh("find . -path '*node_modules/*'"), "./node_modules/new")
	tidy(w)
}
