package e2e

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestAnArchivesNameMeansThisRepositorys(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`git clone -q ~/origin.git ~/other; git -C ~/other worktree add -q ~/trees/fix; care remove ~/trees/fix`)
	w.Care("restore", "fix").Exit(1).Says("~/other has one")
	w.Care("open", "fix", "--", "true").Exit(2)
	sandbox.Equal(t, "restored", w.Exists("trees/fix"), false)
	w.In("other").Care("restore", "trees/fix/").OK()
}

func TestOpenNeverRunsInAnotherWorktreeAtThatPath(t *testing.T) {
	w := sandbox.New(t)
	w.Sh(`git worktree add -qb one ~/wt; care remove wt; git worktree add -qb two ~/wt`)
	w.Care("open", "one", "--", "touch", "ran").Exit(3).Says("something is there", "--to")
	w.In("wt").Sh("git switch -q --detach; mkdir src")
	w.Care("open", "one", "--", "touch", "ran").Exit(3)
	sandbox.Equal(t, "ran", w.Exists("wt/ran"), false)
	sandbox.Equal(t, "by a folder inside", w.Sh("care open ~/wt/src"), w.Path("wt"))
}

func TestAFolderInsideIsNotTakenForAWorktree(t *testing.T) {
	w := sandbox.New(t)
	w.Add("o", "")
	w.Add("topic", "mkdir src")
	w.In("topic/src").Care("remove", ".").Exit(2).Says("inside ~/topic")
}
