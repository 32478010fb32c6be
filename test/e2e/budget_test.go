package e2e

import (
	"strings"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

func TestABudgetTakesTheLongestIdleUntilItFits(t *testing.T) {
	w := sandbox.New(t)
	for i, name := range []string{"young", "middle", "old", "locked"} {
		w.Add(name, "echo work >notes")
		age(w, name, time.Duration(i+2)*day)
	}
	w.Add("vanished", "cd; rm -r vanished")
	w.Sh("git worktree lock ~/locked; git config worktreeCare.maxWorktrees 3")
	want := verdicts{
		"young": "keep waiting", "middle": "keep waiting", "old": "remove local", "locked": "keep locked", "vanished": "keep missing",
	}
	listed(w, want)
	listed(w, verdicts{"old": "remove local", "locked": "keep locked"}, "--older-than", "90h")
	w.Care("why", "old").OK().StdoutSays("remove", "over the budget of 3 worktrees (maxWorktrees)")
	w.Care("clean", "-n").OK().StdoutSays("Would remove old", "budget", "1 removed")
	cleaned(w, verdicts{"middle": "keep waiting"}, "middle")
	cleaned(w, want)
	sandbox.Equal(t, "the log names the budget", strings.Contains(w.Log()[0].Detail, "maxWorktrees"), true)
	w.Verdict("middle", "keep waiting")
}

func TestABudgetNeverGoesBelowTheCriticalWaits(t *testing.T) {
	w := sandbox.New(t)
	w.Add("first", "echo work >notes")
	w.Add("second", "echo work >notes")
	age(w, "first", 20*time.Hour)
	w.Config("maxWorktrees", "1")
	w.Care("clean").OK().StdoutSays("0 removed", "stays over its budget of 1 worktree")
	w.Care("why", "first").OK().StdoutSays("kept for 4h more", "budget")
	sandbox.Equal(t, "the one that fits", w.Status("second").Due.After(time.Now().Add(23*time.Hour)), true)
	age(w, "first", 25*time.Hour)
	w.Sh("git worktree-care clean --auto; test ! -e ~/first; test -e ~/second")
}

func TestASizeBudgetTrimsAndCountsSharedBytesOnce(t *testing.T) {
	w := sandbox.New(t)
	const compile = "touch Cargo.toml; mkdir -p target/debug; "
	w.Add("old", compile+"head -c 4194304 /dev/zero >target/debug/app.rlib")
	w.Add("young", compile+"head -c 4194304 /dev/zero >target/debug/app.rlib")
	w.Add("twin", compile+"ln ~/young/target/debug/app.rlib target/debug/app.rlib")
	age(w, "old", 9*time.Hour)
	age(w, "young", 8*time.Hour)
	age(w, "twin", 8*time.Hour)
	w.Config("maxSize", "9m")
	listed(w, verdicts{"old": "keep recent", "young": "keep recent", "twin": "keep recent"})
	w.Config("maxSize", "6 MiB")
	// Once it is trimmed the repository fits, so the worktree itself has its usual wait.
	w.Care("why", "old").OK().StdoutSays("kept for 7d more", "over the budget of 6.0 MiB (maxSize)")
	cleaned(w, verdicts{"old": "trim waiting", "young": "keep recent", "twin": "keep recent"})
	w.Sh("test ! -e ~/old/target/debug")
}

func TestPressureAsSpaceLeft(t *testing.T) {
	w := sandbox.New(t)
	w.Add("wt", "")
	age(w, "wt", 2*day)
	w.Config("highPressure", "1k")
	w.Verdict("wt", "keep waiting")
	w.Config("highPressure", "900000 TB")
	w.Verdict("wt", "remove empty")
}

func TestABudgetThatCouldMeanTwoThingsIsRefused(t *testing.T) {
	w := sandbox.New(t)
	for _, setting := range []string{"maxWorktrees=0", "maxWorktrees=-1", "maxWorktrees=2.5", "maxSize=20", "maxSize=50%", "highPressure=2000"} {
		w.Run("git", "-c", "worktreeCare."+setting, "worktree-care").Exit(2).StderrSays("bad value")
	}
	w.Run("git", "-c", "worktreeCare.maxSize=None", "-c", "worktreeCare.maxWorktrees=", "worktree-care").OK()
}
