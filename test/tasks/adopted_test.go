package tasks

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestFinishTakesAWorktreeThatNewDidNotMake(t *testing.T) {
	w := sandbox.New(t).NoWaits()
	w.Add("wt", "echo work >notes")
	w.Care("finish", "wt", "--as", "pending").OK()
	w.Verdict("wt", "keep task")
	w.Care("finish", "wt").OK()
	w.Config("keepDoneTask", "0")
	w.Sh("git -C ~/wt switch -qc other; git worktree move ~/wt ~/moved")
	w.Verdict("moved", "remove local") // neither attached nor drifted, which would keep it for good

	w.Config("removeOnDone", "true")
	w.Add("quick", "echo work >notes")
	w.Care("finish", "quick").OK().Says("Removed")
	w.Care("restore", "quick").OK()
	sandbox.Equal(t, "its work", w.Sh("cat ~/quick/notes"), "work")
}

func TestAbandonTakesAWorktreeThatNewDidNotMake(t *testing.T) {
	w := sandbox.New(t)
	w.Add("refused", "git init -q ignored")
	w.Care("abandon", "refused").Exit(3)
	sandbox.Equal(t, "a refusal left a record", w.Status("refused").Record != nil, false)

	w.Add("wt", "echo work >notes")
	w.Care("abandon", "wt").OK()
	sandbox.Equal(t, "archives", len(w.Archives()), 1)
	sandbox.Equal(t, "its record", states(w, "wt"), "archived")
	w.Verdict("wt", "keep task")

	w.Sh("git worktree remove --force ~/wt")
	sandbox.Equal(t, "listed once git has removed it", len(w.List()), 1)
	w.Sh("git worktree add -q ~/wt")
	sandbox.Equal(t, "a new worktree there has the record", w.Status("wt").Record != nil, false)
	w.Care("new", "--attach", w.Path("wt")).OK()
}
