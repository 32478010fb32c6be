package e2e

import (
	"fmt"
	"testing"

	"worktree-care/test/sandbox"
)

// waitWith starts a shell that stands in dir, holds nothing else, and has the word in its command line.
func waitWith(w *sandbox.World, dir, word string) sandbox.Job {
	w.T.Helper()
	w.Sh("rm -f ~/ready ~/never; mkfifo ~/never")
	job := w.In(dir).Start("sh", "-c", ": >~/ready; read -r _ <~/never", word)
	w.Await("test -e ~/ready")
	return job
}

func TestAProcessThatOnlyNamesAWorktreeKeepsIt(t *testing.T) {
	w := idle(t)
	path := w.Path("my wt")
	w.Sh(`git worktree add -q --detach "$1"`, path)
	w.Sh(`ln -s "$1" ~/link`, path)
	for word, want := range map[string]string{
		path + "/server.py":              "keep process",
		"--config=" + path + "/app.yaml": "keep process",
		"-I" + path:                      "keep process",
		"cd '" + path + "' && make":      "keep process",
		"../my wt/server.py":             "keep process",
		w.Path("link/server.py"):         "keep process",
		"/lib:" + w.Path("link") + ":/x": "keep process",
		"file://" + w.Path("link/a"):     "keep process",
		path + "2/server.py":             "remove empty",
		"/elsewhere" + path:              "remove empty",
		"my wt":                          "remove empty",
	} {
		job := waitWith(w, "repo", word)
		got := w.Status(path)
		sandbox.Equal(t, "the verdict beside "+word, got.Action+" "+got.Reason, want)
		job.Kill()
	}
}

func TestTheTypedCommandIsNoUse(t *testing.T) {
	w := idle(t)
	path := w.Add("wt", "")
	for _, script := range []string{
		`git worktree-care why "$1"; true`,
		`env git worktree-care why "$1" | while read -r line; do echo "$line"; done`,
		`echo "$1" | xargs git worktree-care why`,
	} {
		w.Try(script, path).OK().Says(`remove, by the rule "empty"`)
	}
}

func TestAScriptInTheWorktreeThatCallsUsKeepsIt(t *testing.T) {
	w := idle(t)
	w.Need("perl")
	path := w.Add("wt", `echo 'system("git worktree-care why wt")' >ignored`)
	w.Run("perl", path+"/ignored").OK().Says("in use by perl")
}

func TestAnotherProcessesLeaseIsNotReleased(t *testing.T) {
	for _, command := range []string{"archive", "abandon"} {
		t.Run(command, func(t *testing.T) {
			w := idle(t)
			path := w.Sh("care new job")
			w.Sh(`care session start --id mine --cwd "$1" --pid $$; care "$2" job; care remove -n job`, path, command)

			other := w.In("/").Start("sleep", "600")
			w.Care("session", "start", "--id", "theirs", "--cwd", path, "--pid", fmt.Sprint(other.PID)).OK()
			w.Care(command, "job").OK()
			fails(w, 3, "session", "remove", "--force", "job")
		})
	}
}

func TestALockOfGitsKeepsAWorktree(t *testing.T) {
	for _, lock := range []string{"HEAD.lock", "logs/HEAD.lock", "config.worktree.lock"} {
		t.Run(lock, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", "touch ~/repo/.git/worktrees/wt/"+lock)
			protected(w, "wt", "operation")
			fails(w, 3, "operation", "archive", "wt")
		})
	}
}

// Git takes the lock after the last check, and cannot delete it once the admin folder has moved.
func TestALockThatMovedWithTheAdminFolderDoesNotComeBack(t *testing.T) {
	w := idle(t)
	w.Add("wt", "")
	gc := w.Faulty("FAULT_RUN_AT=delete", "FAULT_RUN=touch ~/repo/.git/worktrees/wt/HEAD.lock")
	cleaned(gc, verdicts{"wt": "keep recent"})
	w.In("wt").Sh("commit later; git gc -q")
}

func TestWhatWeDoInsideAWorktreeIsNoSignOfLife(t *testing.T) {
	w := sandbox.New(t)
	w.Add("outer", "mkdir ignored; git worktree add -q ignored/inner")
	age(w, "outer", 30*day)
	before := w.Status("outer").LastActivity
	w.Care("remove", "inner").OK()
	sandbox.Equal(t, "last activity", w.Status("outer").LastActivity, before)
}

func TestAKilledTrimIsNoSignOfLifeAndHidesNone(t *testing.T) {
	for meanwhile, want := range map[string]string{"true": "trim waiting", "rm ~/wt/work": "keep recent"} {
		t.Run(meanwhile, func(t *testing.T) {
			w := sandbox.New(t)
			w.Add("wt", "commit work; build")
			age(w, "wt", 4*day)
			w.Faulty("FAULT_RUN_AT=parked", "FAULT_RUN=kill -9 $PPID").Run(sandbox.Program, "clean").Exit(137)
			w.Sh(meanwhile)
			cleaned(w, verdicts{"wt": want})
		})
	}
}

func TestATimeInTheFutureCountsFromWhenItWasFirstSeen(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "echo old >ignored")
	age(w, "wt", 30*day)
	w.Sh("touch -t 209901010000 ~/wt/ignored")
	cleaned(w, verdicts{"wt": "keep recent"})

	const seenLongAgo = `cd "$XDG_STATE_HOME"/git-worktree-care/future; f=$(ls); sed 's/^time = ..../time = 2020/' $f >~/note; cp ~/note $f`
	w.Sh(seenLongAgo)
	w.Verdict("wt", "remove empty")

	w.Sh("touch -t 209801010000 ~/wt/file") // as on a server whose clock is ahead
	w.Verdict("wt", "keep recent")
}

func TestARemovalThatFailsStillTrims(t *testing.T) {
	for key, value := range map[string]string{"archiveDir": "~/repo/file/archives", "preRemove": "false"} {
		t.Run(key, func(t *testing.T) {
			w := idle(t)
			w.Add("wt", "touch Cargo.toml; build target/debug/deps")
			age(w, "wt", 2*day)
			w.Config(key, value)
			results := sandbox.JSON[struct{ Results []sandbox.Outcome }](w.Care("clean", "--json")).Results
			sandbox.Equal(t, "action", results[0].Action, "trim")
			sandbox.Equal(t, "the failure is told", results[0].Error != "", true)
			w.Sh("test -e ~/wt/file; test ! -e ~/wt/target")
		})
	}
}

func TestAFileManagersLitterIsNobodysWork(t *testing.T) {
	w := idle(t)
	w.Add("wt", "mkdir sub; echo view | tee .DS_Store >sub/.DS_Store")
	cleaned(w, verdicts{"wt": "remove empty"})
	sandbox.Equal(t, "only copy", w.Archives()[0].SoleCopy, false)
	w.Sh("care restore wt; grep -q view ~/wt/sub/.DS_Store")
}
