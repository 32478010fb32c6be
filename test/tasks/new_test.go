package tasks

import (
	"strings"
	"syscall"
	"testing"

	"worktree-care/test/sandbox"
)

func TestNewCopiesOnlyWhatIsNamed(t *testing.T) {
	w := sandbox.New(t)
	w.Config("postCreate", `cat .env >seen; echo noise`)
	w.Sh(`mkdir -p ignored/deep; echo secret >.env; echo x >ignored/deep/a.cfg; echo y >ignored/other; echo z >untracked.cfg; echo edit >>file
		printf '\357\273\277.env\r\n*.cfg\r\n' >.worktreeinclude
		mkdir .githooks; printf '#!/bin/sh\ntouch ~/ran\n' >.githooks/post-checkout; chmod +x .githooks/*; git config core.hooksPath "$PWD/.githooks"`)
	path := strings.TrimSpace(w.Care("new", "feat/x").OK().Stdout)
	if !strings.HasPrefix(path, w.Path(".local/share/git-worktree-care/worktrees/repo-")) {
		t.Fatalf("made at %s", path)
	}
	sandbox.Equal(t, "files", w.In(path).Sh("git branch --show-current; git status --porcelain --ignored -uall; cat seen"),
		"feat/x\n?? seen\n!! .env\n!! ignored/deep/a.cfg\nsecret")
	sandbox.Equal(t, "a hook ran", w.Exists("ran"), false)

	w.Config("postCreate", "exit 5")
	w.Care("new", "bad", "--task", "t", "--", "touch", w.Path("ran")).Exit(1).Says("postCreate exited with 5")
	sandbox.Equal(t, "the command ran", w.Exists("ran"), false)
	sandbox.Equal(t, "states", states(w, "bad"), "active failed")
}

func TestNewRefusesBadRequests(t *testing.T) {
	w := sandbox.New(t)
	start(w, "taken", "")
	w.Sh("git branch old")
	before := everything(w)
	for _, c := range []struct {
		code int
		says string
		args []string
	}{
		{2, "cannot name a branch", []string{"a b"}},
		{2, "cannot name a branch", []string{"../up"}},
		{2, "cannot name a branch", []string{strings.Repeat("x", 300)}},
		{2, "names no commit", []string{"--base=--all"}},
		{2, "no local branch", []string{"--target", "origin/main"}},
		{2, "--allow-shared", []string{"--mode", "shared"}},
		{2, "not a git repository", []string{"--root", "api=~"}},
		{2, "option", []string{"--ticket=-rf"}},
		{3, "already a branch", []string{"old"}},
		{3, "already managed", []string{"taken"}},
		{3, "main worktree", []string{"--attach", "."}},
	} {
		w.Care(append([]string{"new"}, c.args...)...).Exit(c.code).Says(c.says)
	}
	sandbox.Equal(t, "repository", everything(w), before)
	sandbox.Equal(t, "worktrees", len(w.List()), 1)
}

func TestTenAtOnceAndATornRecord(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Sh(`for i in $(seq 10); do care new --task same >/dev/null & pids="${pids-} $!"; done; for p in $pids; do wait $p; done`)
	all := w.List()
	sandbox.Equal(t, "worktrees", len(all), 10)
	w.Sh(`cd; head -n 12 "$1" >torn; mv torn "$1"`, recordFile(all[0].Record.ID))
	count := map[string]int{}
	for _, wt := range w.List() {
		count[wt.Record.State+" "+wt.Action]++
	}
	sandbox.Equal(t, "records", count, map[string]int{"active keep": 9, "corrupt keep": 1})
	w.Care("remove", all[0].Record.ID).Exit(3).Says("corrupt")
	w.Care("remove", "--force", all[0].Record.ID).OK()
	sandbox.Equal(t, "worktrees", len(w.List()), 9)

	newer := all[1].Record.ID
	w.Sh(`cd; sed 's/^version = 1/version = 2/' "$1" >new; mv new "$1"`, recordFile(newer))
	w.Care("remove", "--force", newer).Exit(3).Says("format version 2")
	w.Care("finish", newer).Exit(1).Says("upgrade")
}

const busy = `echo "$WORKTREE_CARE_SCRATCH" >~/scratch; touch "$WORKTREE_CARE_SCRATCH/x"
	(cd /; sleep 600 >/dev/null 2>&1 & echo $! >~/stray); `

func TestACommandLeavesNothingBehind(t *testing.T) {
	for name, c := range map[string]struct {
		ending string
		signal syscall.Signal
		code   int
		states string
	}{
		"success": {"exit 0", 0, 0, "active open"},
		"failure": {"exit 9", 0, 9, "active failed"},
		"SIGTERM": {"exec sleep 600", syscall.SIGTERM, 143, "active failed"},
		"SIGHUP":  {"exec sleep 600", syscall.SIGHUP, 129, "active failed"},
	} {
		t.Run(name, func(t *testing.T) {
			w := sandbox.New(t).NoWaits()
			job := w.Start("git-worktree-care", "new", "job", "--task", "t", "--", "sh", "-c", busy+c.ending)
			if w.Await("[ -s ~/stray ]"); c.signal != 0 {
				sandbox.Equal(t, "scratch mode", w.Sh(`ls -ld "$(cat ~/scratch)" | cut -c1-10`), "drwx------")
				w.Care("new", "job", "--", "true").Exit(3).Says("held by another command")
				w.Care("open", "job", "--", "true").Exit(3).Says("held by another command")
				sandbox.Must(t, syscall.Kill(job.PID, c.signal))
			}
			job.Wait().Exit(c.code)
			w.Try(`kill "$(cat ~/stray)"`).Exit(1)
			sandbox.Equal(t, "scratch is there", w.Exists(w.Sh("cat ~/scratch")), false)
			w.Verdict("job", "keep task")
			sandbox.Equal(t, "states", states(w, "job"), c.states)
		})
	}
}

func TestADeadHoldersLeaseIsTakenOver(t *testing.T) {
	for _, next := range [][]string{{"clean"}, {"new", "job", "--", "true"}} {
		t.Run(next[0], func(t *testing.T) {
			w := sandbox.New(t)
			job := w.Start("git-worktree-care", "new", "job", "--", "sh", "-c", `echo "$WORKTREE_CARE_SCRATCH" >~/scratch; exec sleep 600`)
			w.Await("[ -s ~/scratch ]")
			job.Kill()
			sandbox.Equal(t, "scratch is there", w.Exists(w.Sh("cat ~/scratch")), true)
			w.Care(next...).OK()
			sandbox.Equal(t, "scratch is there", w.Exists(w.Sh("cat ~/scratch")), false)
			w.Verdict("job", "keep recent")
		})
	}
}

func TestNohupHoldsForTheCommand(t *testing.T) {
	w := sandbox.New(t)
	w.Run("nohup", "git-worktree-care", "new", "job", "--", "sh", "-c", "kill -HUP $PPID $$; sleep 0.2").OK()
}

func TestACommandRunsOnlyInTheWorktreeThatWasAskedFor(t *testing.T) {
	w := sandbox.New(t)
	m := start(w, "a/b", "")
	w.Sh("commit file; git branch release")
	for _, request := range []string{"a-b", "a/b --base release", "a/b --target release", "a/b --root self=.", "a/b --mode read-only"} {
		w.Try("care new " + request + " -- touch ~/ran").Exit(3).Says("already managed")
	}
	w.Sh("care new a/b --target main --base main~1 -- git switch -qc other")
	w.Try("care new a/b -- touch ~/ran").Exit(3).Says("not on the branch", m.ID)
	sandbox.Equal(t, "ran", w.Exists("ran"), false)
}

func TestSharingACheckoutLeavesItAsItWas(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	inside := w.In(w.Add("mine", ""))
	inside.Care("new", "--mode", "shared", "--allow-shared", "--", "true").OK()
	sandbox.Equal(t, "records", w.Sh("ls .git/worktree-care/worktrees"), "")
	inside.Care("new", "--mode", "shared", "--allow-shared", "--task", "s").OK()
	sandbox.Equal(t, "has a record", w.Status("mine").Record != nil, false)
}

func TestModes(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Care("new", "look", "--mode", "Read-Only", "--", "sh", "-c", "echo x >>file").OK().Says("read-only, but was changed", "file")
	sandbox.Equal(t, "branch", w.Status("look").Branch, "")
	w.In(w.Status("look").Path).Sh("git commit -qam x")
	w.Care(approved(w, "integrate", "look", "adopt")...).Exit(3).Says("never integrated")

	shared := sandbox.Ask[made](w, "new", "--mode", "shared", "--allow-shared", "--task", "s")
	sandbox.Equal(t, "shared path", shared.Path, w.Repo)
	sandbox.Equal(t, "listed", len(w.List()), 1)
	w.Care("finish", shared.ID).OK()
	sandbox.Equal(t, "record, checkout", []bool{w.Exists(recordFile(shared.ID)), w.Exists("repo/file")}, []bool{false, true})

	mine := w.Add("mine", "")
	w.Care("new", "--attach", mine+"/").OK()
	w.Verdict("mine", "keep attached")
	w.Care("remove", "mine").Exit(3).Says("attached", "archive")
	w.Sh("rm -r ~/mine")
	w.Care("recover", "mine").Exit(3).Says("not ours to write")
	w.Care("remove", "--force", "mine").OK()
}
