package e2e

import (
	"testing"

	"worktree-care/test/sandbox"
)

func TestEmptiedFolderOfAnAgentGoes(t *testing.T) {
	w := idle(t).With("CODEX_HOME=~/linked")
	w.Sh(`mkdir ~/codex; ln -s codex ~/linked
		for path in codex/worktrees/alone/repo codex/worktrees/finder/repo codex/worktrees/notes/repo \
			codex/worktrees/used/repo .cursor/worktrees/repo/a .cursor/worktrees/repo/b \
			repo/.claude/worktrees/fix/login mine/task/repo; do git worktree add -q --detach ~/$path; done
		cd ~/codex/worktrees; touch finder/.DS_Store notes/plan.md`)
	running(w, `cd ~/codex/worktrees/used; ready; exec sleep 600`)
	w.Care("clean").OK()
	left := w.In(w.Home).Sh(`echo $(find codex/worktrees .cursor/worktrees repo/.claude/worktrees mine | LC_ALL=C sort)`)
	sandbox.Equal(t, "what is left", left, ".cursor/worktrees codex/worktrees codex/worktrees/notes "+
		"codex/worktrees/notes/plan.md codex/worktrees/used mine mine/task repo/.claude/worktrees")
	w.Sh(`care restore ~/codex/worktrees/alone/repo; git -C ~/codex/worktrees/alone/repo status`)
}

func TestBranchThatNeverHadACommitGoesIfAsked(t *testing.T) {
	const branches = `echo $(git branch --format='%(refname:short)')`
	w := idle(t)
	w.Add("default", "")
	w.Sh(`care remove default`)
	w.Config("deleteEmptyBranch", "true")
	w.Add("empty", `git branch -q --set-upstream-to origin/main`)
	w.Add("edited", `echo edit >>file`)
	w.Add("reset", `commit lost; git reset -q --hard HEAD~`)
	w.Add("merged", `commit done; git -C ~/repo merge -q merged`)
	w.Add("pushed", `commit open; git push -q origin pushed`)
	w.Add("stacked", `git reset -q --hard pushed`)
	w.Care("clean").OK().Says("6 removed", "deleted its branch empty")
	sandbox.Equal(t, "branches", w.Sh(branches), "default main merged pushed reset stacked")

	w.Sh(`care restore empty; care restore edited`)
	sandbox.Equal(t, "the empty one", w.In("empty").Sh(`git status -sb`), "## empty...origin/main")
	sandbox.Equal(t, "the edited one", w.In("edited").Sh(`git status -sb`), "## edited\n M file")
}

func TestDevelopAndTrunkAreBasesWhenARemoteHasThem(t *testing.T) {
	w := idle(t)
	w.Add("develop", "")
	w.Add("trunk", "")
	w.Add("topic", "commit a; git push -q origin topic:feature/develop")
	listed(w, verdicts{"develop": "remove empty", "trunk": "remove empty", "topic": "remove pushed"})
	w.Sh("git push -q origin topic:develop trunk")
	listed(w, verdicts{"develop": "keep base", "trunk": "keep base", "topic": "remove finished"})

	w.Sh("git switch -q --detach")
	sandbox.Equal(t, "where work goes", sandbox.Ask[struct{ Target string }](w, "compare", "topic").Target, "main")
}
