package auto

import (
	"strconv"
	"syscall"
	"testing"

	"worktree-care/test/sandbox"
)

func TestEachRepositoryGoesByItsOwnConfig(t *testing.T) {
	w := idle(t)
	w.Sh(`for name in on off bad slow; do git clone -q ~/origin.git ~/code/$name; git -C ~/code/$name worktree add -q ~/wt-$name; done
		git -C ~/code/off config worktreeCare.autoCleanup false
		git -C ~/code/bad config worktreeCare.keepLocal soon
		git -C ~/code/slow config worktreeCare.passInterval '2 weeks'
		git config --global worktreeCare.root '~/code/'`)
	w.Care("install").OK()
	for range 2 {
		later(w, aDay)
		w.Sh("commit file")
	}
	quiet(w)
	sandbox.Equal(t, "left", w.Sh("cd; echo wt-*"), "wt-bad wt-off wt-slow")
	sandbox.Equal(t, "the bad value is logged once", w.Sh("grep -c keepLocal "+stateDir+"/log.jsonl"), "1")
}

func TestAnUnreadableConfigStopsPasses(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Care("install").OK()
	later(w, aDay)
	w.Sh("echo '[broken' >>~/.gitconfig")
	w.In("/").Run("git-worktree-care", "clean", "--auto").Exit(2).Says(".gitconfig")
	sandbox.Equal(t, "there", w.Exists("old"), true)
}

func TestAMisspeltKeyStopsPasses(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Care("install", "--global").OK().Says("uninstall --global")
	w.Config("keeps", "old")
	later(w, aDay)
	w.Care("clean", "--auto").Exit(2).Says("automatic passes are off", "did you mean worktreeCare.keep?")
	w.Sh("git config --global --unset worktreeCare.keeps; git config extensions.worktreeConfig true; git -C ~/old config --worktree worktreeCare.keeps old")
	later(w, aDay)
	w.Care("clean", "--auto").Exit(2).Says("~/old: automatic passes are off")
	sandbox.Equal(t, "there", w.Exists("old"), true)
}

func TestAPassThatDiesDoesNotBlockTheNext(t *testing.T) {
	w := idle(t)
	w.Add("old", "echo work >notes")
	w.Care("install").OK()
	later(w, aDay)
	w.Faulty("FAULT_RUN_AT=aside", "FAULT_RUN=kill -9 $PPID").Run("git-worktree-care", "clean", "--auto").Exit(137)
	w.Sh(`sh -c 'echo $$' >` + stateDir + "/claim")
	later(w, 11)
	w.Sh("commit file")
	w.Await(`grep -q '"action":"remove"' ` + stateDir + "/log.jsonl")
	quiet(w)
	w.Care("doctor").OK()
}

func TestAClockSetBackIsDue(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Care("install").OK()
	later(w, -30*aDay)
	w.Sh("commit file")
	quiet(w)
	sandbox.Equal(t, "there", w.Exists("old"), false)
}

func TestAPassExpiresArchives(t *testing.T) {
	w := idle(t)
	w.Add("old", "")
	w.Care("remove", "old").OK()
	w.Config("archiveExpiry", "0", "autoCleanup", "false")
	w.Clean("--auto")
	sandbox.Equal(t, "with passes off", len(w.Archives()), 1)
	w.Config("autoCleanup", "true", "passInterval", "0")
	w.Sh("git config worktreeCare.autoCleanup false")
	w.Clean("--auto")
	sandbox.Equal(t, "with passes off for its repository", len(w.Archives()), 1)
	w.Sh("git config --unset worktreeCare.autoCleanup")
	w.Clean("--auto")
	sandbox.Equal(t, "with passes on", len(w.Archives()), 0)
	sandbox.Equal(t, "log", w.Log()[0].Action+" by "+w.Log()[0].Trigger, "expire by auto")
}

func TestTheLogStaysBounded(t *testing.T) {
	w := idle(t)
	w.Add("topic", "")
	for range 3 {
		w.Sh(`care archive topic; cd ` + stateDir + `; yes "$(tail -n 1 log.jsonl)" | head -c 1048000 >more; mv more log.jsonl`)
	}
	w.Care("remove", "topic").OK()
	if size, _ := strconv.Atoi(w.Sh("cat " + stateDir + "/log* | wc -c | tr -d ' '")); size > 2<<20 {
		t.Errorf("the log has %d bytes", size)
	}
	sandbox.Equal(t, "newest", w.Log()[0].Action, "remove")
}

func TestAFillingDiskShortensWaitsAndInterval(t *testing.T) {
	w := sandbox.New(t)
	disk := w.Path("disk")
	w.Mount(disk, "-t", "tmpfs", "-o", "size=20m", "tmpfs")
	t.Cleanup(func() { quiet(w) })
	w.Config("highPressure", "80", "criticalPressure", "90")
	w.Sh(`git clone -q ~/origin.git ~/disk/repo; cd ~/disk/repo
		for hours in 30 8; do
			GIT_COMMITTER_DATE="$(($(date +%s) - hours * 3600)) +0000" git worktree add -q ../idle$hours
			find ../idle$hours .git/worktrees/idle$hours -exec touch -t "$(ago $((hours * 3600)))" {} +
		done`)
	w = w.In("disk/repo")
	w.Care("install").OK()
	after := func(percent uint64, minutes int, want string) {
		t.Helper()
		var fs syscall.Statfs_t
		sandbox.Must(t, syscall.Statfs(disk, &fs))
		if used := fs.Blocks - fs.Bfree; used < fs.Blocks*percent/100 {
			w.Sh(`head -c "$1" /dev/zero >>~/disk/filler`, strconv.FormatUint((fs.Blocks*percent/100-used)*uint64(fs.Bsize), 10))
		}
		later(w, minutes)
		w.Sh("commit file")
		quiet(w)
		sandbox.Equal(t, "worktrees left", w.Sh("ls .. | grep idle | xargs"), want)
	}
	after(50, 7*60, "idle30 idle8") // a pass, with a wait of 72 h
	after(85, 11, "idle30 idle8")   // the hook asks, and the interval is 1 h
	after(85, 55, "idle8")          // the wait is 24 h
	after(95, 11, "")               // the interval is 10 min, and the wait 6 h
}
