package e2e

import (
	"fmt"
	"testing"
	"time"

	"worktree-care/test/sandbox"
)

// endedPID is above the largest pid of Linux and macOS.
const endedPID = 9999999

var staleReason = fmt.Sprintf("claude session wt (pid %d start 1)", endedPID)

func addLocked(w *sandbox.World, name, reason string, idleFor time.Duration) {
	w.T.Helper()
	w.Add(name, "")
	w.Run("git", "worktree", "lock", "--reason", reason, w.Path(name)).OK()
	age(w, name, idleFor)
}

func TestOnlyTheLockOfADeadAgentLapses(t *testing.T) {
	w := idle(t)
	running := w.In("/").Start("sleep", "600")
	addLocked(w, "session", staleReason, 9*day)
	addLocked(w, "subagent", fmt.Sprintf("claude agent a1 (pid %d)", endedPID), 9*day)
	addLocked(w, "young", staleReason, day)
	addLocked(w, "running", fmt.Sprintf("claude session wt (pid %d start 1)", running.PID), 9*day)
	addLocked(w, "person", fmt.Sprintf("my benchmark (pid %d)", endedPID), 9*day)
	addLocked(w, "quoted", "keep this, it was "+staleReason, 9*day)
	addLocked(w, "relocked", staleReason, 9*day)
	w.Sh(`touch .git/worktrees/relocked/locked`)

	protected(w, "session", "locked")
	w.Care("why", "session").OK().Says("stale lock", "worktreeCare.keepStaleLock 3d")

	w.Config("keepStaleLock", "3d")
	cleaned(w, verdicts{
		"session": "remove empty", "subagent": "remove empty", "young": "keep locked", "relocked": "keep locked",
		"running": "keep locked", "person": "keep locked", "quoted": "keep locked",
	})
	due := w.Status("young").Due
	sandbox.Equal(t, "the wait that is left", time.Until(*due).Round(time.Hour), 2*day)

	w.Care("restore", "session").OK()
	w.Sh(`test ! -e .git/worktrees/session/locked`)
}

func TestRemovalThatIsUndoneLeavesTheLock(t *testing.T) {
	const relock = `cd ~/repo; git worktree unlock ~/wt; git worktree lock --reason mine ~/wt`
	for name, c := range map[string]struct{ step, job, verdict, lock string }{
		"a write":         {"aside", `cd ~/.worktree-care-*; echo late >late`, "keep recent", staleReason},
		"a late write":    {"delete", `cd ~/.worktree-care-*; echo late >late`, "keep recent", staleReason},
		"a person's lock": {"verify", relock, "keep recent", "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			w.Config("keepStaleLock", "3d")
			addLocked(w, "wt", staleReason, 9*day)
			cleaned(w.Faulty("FAULT_RUN_AT="+c.step, "FAULT_RUN="+c.job), verdicts{"wt": c.verdict})
			sandbox.Equal(t, "the lock", w.Sh(`cd .git/worktrees/wt; cat locked; find . -name '.worktree-care*'`), c.lock)
		})
	}
}

func TestOldLockFileOfGitIsStale(t *testing.T) {
	w := idle(t)
	for _, name := range []string{"old", "young", "held"} {
		w.Add(name, `cd "$(git rev-parse --git-dir)"; touch index.lock HEAD.lock`)
	}
	w.Add("module", `git submodule -q add ~/origin.git lib; git commit -qm Add
		touch "$(git -C lib rev-parse --git-dir)/index.lock"`)
	age(w, "old", 2*day)
	age(w, "young", time.Hour)
	age(w, "held", 2*day)
	age(w, "module", 2*day)
	running(w, `exec 3<~/repo/.git/worktrees/held/index.lock; ready; exec sleep 600`)
	cleaned(w, verdicts{
		"old": "remove empty", "module": "remove local", "young": "keep operation", "held": "keep process",
	})
	w.Sh(`care restore old; cd ~/old; commit more`)
}

func TestForceForgetsAWorktreeWhoseFolderIsGone(t *testing.T) {
	w := idle(t)
	w.Add("wt", `git switch -q --detach; commit only; echo staged >>file; git add file`)
	w.Add("unplugged", `git worktree lock .`)
	before := w.GitView("wt")
	w.Sh(`rm -r ~/wt ~/unplugged`)
	fails(w, 3, "missing", "remove", "wt").Says("remove --force")
	fails(w, 3, "locked", "remove", "--force", "unplugged")
	w.Sh(`care remove --force wt; test ! -e .git/worktrees/wt; git gc -q --prune=now; care restore wt`)
	sandbox.Equal(t, "git's view", w.GitView("wt"), before)
}
