package cli

import (
	"worktree-care/internal/care/report"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) sayResetBranches(branches []report.ResetBranch) {
	const most = 5
	for _, reset := range branches[:min(len(branches), most)] {
		if reset.Archive != nil {
			a.out.Say(ui.Yellow, "The branch %s was reset, and left %s in an archive.",
				reset.Branch, text.Count(reset.Commits, "unpushed commit"))
		} else {
			a.out.Say(ui.Yellow, "The branch %s was reset, and left %s that only its reflog has.",
				reset.Branch, text.Count(reset.Commits, "commit"))
		}
		a.out.Line(ui.Plain, "  to get that work back: %s", reset.Hint)
	}
	if len(branches) > most {
		a.out.Say(ui.Yellow, "So were %d more; `%s` has them all.", len(branches)-most, text.Command("list", "--json"))
	}
}
