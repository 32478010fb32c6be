package crash_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

const housekeeping = `git -C ~/repo worktree prune; git -C ~/repo gc -q --prune=now`

func TestGitHousekeepingAtEachStep(t *testing.T) {
	t.Parallel()
	for command, steps := range map[string][]string{
		"remove --force wt": {"aside", "delete", "drop admin", "write files.tar.zst", "git update-ref", "write commits.bundle", "verify", "rename"},
		"restore wt":        {"attach", "create", "rename"},
	} {
		for _, step := range steps[:rounds(2, len(steps))] {
			t.Run(command+" at "+step, func(t *testing.T) {
				w, wt := withWork(t)
				if strings.HasPrefix(command, "restore") {
					remove(w)
					at(w, step, housekeeping).Care(strings.Fields(command)...).OK()
				} else {
					at(w, step, housekeeping+"; touch ran").Care(strings.Fields(command)...) // gc may make it turn back
					w.Sh(`test -e ~/ran; ` + housekeeping)
				}
				tidy(w)
				wholeOrRestorable(w, wt)
			})
		}
	}
}

func TestNewWorktreeTakesTheNameDuringARestore(t *testing.T) {
	w, wt := withWork(t)
	remove(w)
	at(w, "rename", `git -C repo worktree add -q --detach ~/other/wt`).Care("restore", "wt").OK()
	wt.standsRelinked(w)
	sandbox.Equal(t, "the new worktree", w.In("other/wt").Sh(`git status -sb`), "## HEAD (no branch)")
	tidy(w)
}

func TestArchiveThatIsNeededDoesNotExpire(t *testing.T) {
	w, wt := withWork(t)
	const pass = `git -C repo -c worktreeCare.soleCopyExpiry=0 worktree-care clean`
	at(w, "delete", pass).Care("remove", "--force", "wt").OK()
	at(w, "create", pass).Care("restore", "wt").OK()
	wt.standsExactly(w)
	w.In(w.Home).Sh(pass)
	sandbox.Equal(t, "archives once nothing needs them", len(w.Archives()), 0)
}

func crowd(w *sandbox.World, count int) (all []likeness) {
	for i := range count {
		all = append(all, remember(w, w.Add(fmt.Sprint("wt", i), work)))
	}
	return all
}

func TestPassesAgainstEachOther(t *testing.T) {
	w := sandbox.New(t)
	all := crowd(w, rounds(3, 20))
	eager := configured(w, removesNow...)
	var passes []sandbox.Job
	for range 3 {
		passes = append(passes, eager.Start(sandbox.Program, "clean"))
	}
	for _, pass := range passes {
		pass.Wait().OK()
	}
	eager.Care("clean").OK() // each may have seen the other's git at work in a worktree
	sandbox.Equal(t, "archives", len(w.Archives()), len(all))
	tidy(w)
	for _, wt := range all {
		wholeOrRestorable(w, wt)
	}
}

// Everything at once, each in a loop. Any of them may be refused, but nothing may be lost.
func TestFreeForAll(t *testing.T) {
	w := sandbox.New(t)
	all := crowd(w, 2)
	var jobs []sandbox.Job
	for _, script := range []string{
		`care clean`,
		`care remove --force wt0 wt1`,
		`care restore wt0; care restore wt1`,
		`care restore wt1; care restore wt0`,
		`git worktree prune; git gc -q`,
		`commit "main-$i" && echo "$i" >>~/committed`,
	} {
		jobs = append(jobs, configured(w, removesNow...).Background(`set +e; for i in $(seq "$1"); do `+script+`; done`, fmt.Sprint(rounds(3, 60))))
	}
	for _, job := range jobs {
		if said := job.Wait().Stderr; strings.Contains(said, "index.lock") || strings.Contains(said, "panic") {
			t.Fatal(said)
		}
	}
	w.Sh(`for i in $(cat ~/committed); do git cat-file -e "main:main-$i"; done; care clean; care archives verify`)
	tidy(w)
	for _, wt := range all {
		wt.bringBack(w)
		wt.standsRelinked(w)
	}
}

func TestRaceDetectorIsClean(t *testing.T) {
	if !sandbox.Long() {
		t.Skip("only in the long form: the first such build takes minutes")
	}
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("the race detector needs a C compiler")
	}
	w := sandbox.New(t)
	racy := sandbox.Another(t).Path(sandbox.Program)
	build := exec.Command("go", "build", "-race", "-tags", "urfave_cli_no_docs", "-o", racy, "./"+sandbox.Program)
	build.Dir, build.Env = sandbox.Source(), append(os.Environ(), "CGO_ENABLED=1")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	var all []likeness
	for i := range 10 {
		all = append(all, remember(w, w.Add(fmt.Sprint("local", i), work)))
		w.Add(fmt.Sprint("squashed", i), fmt.Sprintf(`commit squashed%d; build; cd ~/repo; git merge -q --squash squashed%[1]d; git commit -qm squash`, i))
		w.Add(fmt.Sprint("nested", i), `build; git init -q ignored`)
	}
	eager := configured(w, append([]string{"deleteBranch", "true", "preRemove", "true"}, removesNow...)...).With("GOMAXPROCS=8", "GORACE=atexit_sleep_ms=0")
	for _, command := range []string{"list", "du", "clean", "archives verify", "restore local0"} {
		if said := eager.Run(racy, strings.Fields(command)...).OK().Stderr; strings.Contains(said, "DATA RACE") {
			t.Fatal(said)
		}
	}
	sandbox.Equal(t, "archives", len(w.Archives()), 2*len(all))
	all[0].standsExactly(w)
	tidy(w)
}
