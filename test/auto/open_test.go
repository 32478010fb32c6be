package auto

import (
	"strconv"
	"syscall"
	"testing"

	"worktree-care/test/sandbox"
)

func TestReopeningRestores(t *testing.T) {
	for name, script := range map[string]string{
		"by branch":            "care open topic",
		"by a folder inside":   "cd /; care open ~/topic/sub/",
		"session":              "cd /; care session start --id s --cwd '~/topic/sub'",
		"after mkdir -p":       "mkdir -p ~/topic/sub; care session start --id s --cwd ~/topic/sub",
		"six at once":          `for i in 1 2 3; do care open topic & a="${a-} $!"; care session start --id $i --cwd ~/topic & a="$a $!"; done; for p in $a; do wait $p; done`,
		"with a command there": "care open topic -- test -f sub/notes",
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			path := w.Add("topic", "mkdir sub; echo work >sub/notes")
			before := w.Snapshot(path)
			w.Clean()
			w.Sh(script)
			sandbox.Equal(t, "files", w.Snapshot(path), before)
			sandbox.Equal(t, "log", []string{w.Log()[0].Action, w.Log()[1].Action}, []string{"restore", "remove"})
		})
	}
}

func TestASessionThatRacesARemovalFindsTheWorktree(t *testing.T) {
	for _, step := range []string{"verify", "aside", "delete", "rmdir"} {
		t.Run(step, func(t *testing.T) {
			w := idle(t)
			w.Add("topic", "echo work >notes")
			w.Faulty("FAULT_RUN_AT="+step, `FAULT_RUN=(git-worktree-care session start --id s --cwd ~/topic; echo $? >~/code) >/dev/null 2>&1 &
				until ls `+stateDir+`/leases/*.toml; do sleep 0.05; done`).Clean()
			w.Await("[ -s ~/code ]")
			sandbox.Equal(t, "exit code and notes", w.Sh("cat ~/code ~/topic/notes"), "0\nwork")
			w.Verdict("topic", "keep session")
		})
	}
}

func TestOpenRunsACommandUnderALease(t *testing.T) {
	w := idle(t)
	path := w.Add("topic", "")
	r := w.Try(`echo in | care open topic -- sh -c 'cat; pwd; echo "$1"; exit 42' sh --json`).Exit(42)
	sandbox.Equal(t, "output", r.Stdout, "in\n"+path+"\n--json\n")
	w.Care("open", "topic", "--", "no-such-command").Exit(127).Says("no-such-command")
	w.Care("open", "nothing").Exit(2).Says("no linked worktree matches")

	job := w.Start("git-worktree-care", "open", "topic", "--", "sh", "-c", `cd /; trap 'exit 7' TERM; touch ~/began; while sleep 0.05; do :; done`)
	w.Await("[ -e ~/began ]")
	w.Verdict("topic", "keep session")
	sandbox.Must(t, syscall.Kill(job.PID, syscall.SIGTERM))
	job.Wait().Exit(7)
	w.Verdict("topic", "remove empty")
}

func TestALeaseEndsWithItsProcess(t *testing.T) {
	w := idle(t)
	path := w.Add("topic", "")
	holder := w.Start("sleep", "600")
	w.Care("session", "start", "--id", "../s", "--cwd", path, "--pid", strconv.Itoa(holder.PID)).OK()
	w.Care("session", "touch", "--id", "../s", "--cwd", path).OK()
	w.Care("remove", "--force", "topic").Exit(3).Says("session")

	w.Sh(`cd ` + stateDir + `/leases; f=$(ls); cp $f ~/lease; sed 's/^start = "/&0/' ~/lease >$f`)
	w.Verdict("topic", "remove empty") // another process has that pid
	w.Sh(`cp ~/lease ` + stateDir + `/leases/*`)
	w.Care("session", "end", "--id", "../s", "--cwd", w.Add("other", "")).OK()
	w.Verdict("topic", "keep session")
	holder.Kill()
	w.Verdict("topic", "remove empty")
	w.Care("session", "start", "--id", "s", "--cwd", path, "--pid", strconv.Itoa(holder.PID)).Exit(2).Says("would protect nothing")
}

func TestLeasesExpireAreReleasedAndAreVersioned(t *testing.T) {
	w := idle(t)
	path := w.Add("topic", "")
	edit := func(script string) {
		w.Sh(`cd `+stateDir+`/leases; f=$(ls); sed "$1" $f >~/lease; cp ~/lease $f`, script)
	}
	start := func() {
		w.Care("session", "start", "--id", "s", "--cwd", path).OK()
		w.Verdict("topic", "keep session")
	}
	start()
	edit("s/^last_event = ..../last_event = 2020/")
	w.Verdict("topic", "remove empty")
	start()
	w.Care("archive", "topic").OK()
	w.Verdict("topic", "remove empty")
	edit("s/^version = 1/version = 2/")
	w.Care("clean").Exit(1).Says("format version 2")
	sandbox.Equal(t, "there", w.Exists(path), true)
}
