package crash_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"worktree-care/test/sandbox"
)

const housekeeping = `git -C ~/repo worktree prune; git -C ~/repo gc -q --prune=now`

func TestGitHousekeepingAtEachStep(t *testing.T) {
	t.Parallel()
	for command, steps := range map[string][]string{
		"remove --force wt": {"aside", "delete", "drop admin", "write piece", "git update-ref", "write commits.bundle", "verify", "rename"},
		"restore wt":        {"attach", "create", "rename"},
	} {
		for _, step := range someOf(t, steps, 1) {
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
	const pass = `git -C repo -c worktreeCare.archiveExpiry=0 -c worktreeCare.soleCopyExpiry=0 worktree-care clean`
	at(w, "delete", pass).Care("remove", "--force", "wt").OK()
	at(w, "create", pass).Care("restore", "wt").OK()
	wt.standsExactly(w)
	w.In(w.Home).Sh(pass)
	sandbox.Equal(t, "archives once nothing needs them", len(w.Archives()), 0)
}

func TestSessionThatStartsDuringARemovalNeverMissesItsFolder(t *testing.T) {
	w, wt := withWork(t)
	// At the last step before the intent is noted, so that the session has nothing to wait for.
	at(w, "write journal", `unset FAULT_TRACE; git worktree-care session start --id job --cwd wt`).With("FAULT_TRACE="+w.Path("steps")).
		Care("remove", "--force", "wt").Exit(3).Says("session")
	sandbox.Equal(t, "times that the folder went aside", w.Try(`grep -cx aside ~/steps`).Stdout, "0\n")
	wt.standsExactly(w)
	tidy(w)
}

// paused starts a removal, which stops at a step until the returned function lets it go on.
func paused(w *sandbox.World, step string) (resume func() sandbox.Result) {
	w.Sh(`mkfifo ~/go`)
	job := at(w, step, `touch paused; read -r _ <go`).Start(sandbox.Program, "remove", "--force", "wt")
	w.Await(`test -e ~/paused`)
	return func() sandbox.Result {
		w.Sh(`echo >~/go`)
		return job.Wait()
	}
}

func TestOpenDuringARemoval(t *testing.T) {
	t.Parallel()
	for _, step := range someOf(t, []string{"delete", "aside", "verify", "drop admin"}, 1) {
		t.Run(step, func(t *testing.T) {
			w, wt := withWork(t)
			resume := paused(w, step)
			open := w.Start(sandbox.Program, "open", "wt", "--", "cat", ".env")
			w.Await(`ls ~/` + stateDir + `/leases/*.toml`)
			resume()
			sandbox.Equal(t, "what the command read", open.Wait().OK().Stdout, "secret\n")
			wt.standsExactly(w)
			tidy(w)
		})
	}
}

func TestRestoreDuringARemovalGivesNoOlderState(t *testing.T) {
	w, wt := withWork(t)
	w.Sh(`care archive wt; echo newer >>~/wt/notes`)
	wt = remember(w, wt.path)
	resume := paused(w, "verify")
	restore := at(w, "wait", `touch waiting`).Start(sandbox.Program, "restore", "wt")
	w.Await(`test -e ~/waiting`)
	resume().OK()
	restore.Wait().Exit(3).Says("archived anew")
	wholeOrRestorable(w, wt)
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
		`care restore wt1`,
		`care open wt0 -- test -e notes || echo 'open failed' >&2`,
		`git worktree prune; git gc -q`,
		`commit "main-$i" && echo "$i" >>~/committed`,
	} {
		jobs = append(jobs, configured(w, removesNow...).Background(`set +e; for i in $(seq "$1"); do `+script+`; done`, fmt.Sprint(rounds(2, 60))))
	}
	for _, job := range jobs {
		if said := job.Wait().Stderr; regexp.MustCompile(`index\.lock|panic|open failed`).MatchString(said) {
			t.Fatal(said)
		}
	}
	w.Sh(`test -s ~/committed; for i in $(cat ~/committed); do git cat-file -e "main:main-$i"; done
		care clean; care archives verify`)
	tidy(w)
	for _, wt := range all {
		wt.bringBack(w)
		wt.standsRelinked(w)
	}
}

func TestRaceDetectorIsClean(t *testing.T) {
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

func TestAWriteIntoALinkedFolderDuringItsMoveIsKept(t *testing.T) {
	t.Parallel()
	for step, script := range map[string]string{
		"aside": writeLate(".worktree-care-*/node_modules/pkg/"),
		"move":  writeLate(".worktree-care-*/node_modules/pkg/"),
	} {
		t.Run(step, func(t *testing.T) {
			w := sandbox.New(t)
			wt := remember(w, w.Add("wt", work+linked))
			at(w, step, script).Care("remove", "--force", "wt") // at the first step, that makes it turn back
			wt.bringBack(w)
			sandbox.Equal(t, "the late write", w.In("wt").Sh("cat node_modules/pkg/late; test ~/store -ef node_modules/pkg/blob"), "late")
			tidy(w)
		})
	}
}

func TestSheddingAgainstARestore(t *testing.T) {
	w := sandbox.New(t)
	wt := remember(w, w.Add("wt", work+linked))
	removeLongAgo(w)
	at(w, "create", "git -C repo worktree-care clean").Care("restore", "wt").OK()
	linkedAgain(w, wt)

	w.Sh("care archives drop --force --older-than 0")
	removeLongAgo(w)
	// This restore has read the manifest from before the shedding.
	w.Sh("mkfifo ~/go")
	shedding := at(w, "write journal", "touch paused; read -r _ <go").Start(sandbox.Program, "clean")
	w.Await("test -e ~/paused")
	restore := at(w, "wait", "echo >go").Start(sandbox.Program, "restore", "wt")
	shedding.Wait().OK()
	restore.Wait().OK().Says("Still missing")
	wt.stands(w)
	tidy(w)
}
