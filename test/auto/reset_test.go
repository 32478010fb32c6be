package auto

import (
	"testing"

	"worktree-care/test/sandbox"
)

type resetBranch struct {
	Branch, Head, Archive, Hint string
	Commits                     int
}

func resetBranches(w *sandbox.World) []resetBranch {
	w.T.Helper()
	return sandbox.Ask[struct {
		Reset []resetBranch `json:"reset_branches"`
	}](w, "list").Reset
}

func TestListNamesTheCommitsThatANameUsedAgainLeftInAnArchive(t *testing.T) {
	for name, again := range map[string]string{
		"reset":      "git worktree add -q -B topic ~/topic main",
		"made again": "git branch -qD topic; git worktree add -q -b topic ~/topic main",
		"no folder":  "git branch -f topic main",
	} {
		t.Run(name, func(t *testing.T) {
			w := idle(t)
			head := w.In(w.Add("topic", "commit a; commit b")).Sh("git rev-parse HEAD")
			w.Clean()
			sandbox.Equal(t, "before", resetBranches(w), []resetBranch{})
			w.Sh(again + "; git reflog expire --expire=now --all; git gc -q --prune=now")
			w.Care("list").OK().StdoutSays("topic was reset, and left 2 unpushed commits", w.Archives()[0].ID)

			w.Sh(resetBranches(w)[0].Hint)
			w.Sh(`git worktree list --porcelain | grep -q "HEAD $1"`, head)
			sandbox.Equal(t, "once restored", resetBranches(w), []resetBranch{})
		})
	}
}

func TestListNamesTheCommitsThatAnAgentLeftInAReflog(t *testing.T) {
	w := withClaudeShim(t)
	head := w.In(w.Add("topic", "commit a")).Sh("git rev-parse HEAD")
	w.Sh("git worktree remove ~/topic; git worktree add -q -B topic ~/topic main")
	workIn(w, "s", w.Path("topic"))
	w.Care("list").OK().StdoutSays("topic was reset, and left 1 commit that only its reflog has")
	w.Sh(resetBranches(w)[0].Hint)
	w.Sh(`[ -n "$(git branch --points-at "$1")" ]`, head)
	sandbox.Equal(t, "once on a branch", resetBranches(w), []resetBranch{})
}

func TestWorkThatWentOnIsNoResetBranch(t *testing.T) {
	w := idle(t)
	for _, name := range []string{"amended", "rebased", "longer"} {
		w.Add(name, "commit "+name)
	}
	w.Add("pushed", "commit pushed; git push -q origin pushed; echo note >notes")
	w.Clean()
	w.Sh(`commit base
		git switch -q amended; git commit -q --amend -m other
		git switch -q rebased; git rebase -q main
		git switch -q longer; commit more
		git switch -q main; git push -q origin :pushed; git branch -f pushed main`)
	sandbox.Equal(t, "reset branches", resetBranches(w), []resetBranch{})
}
