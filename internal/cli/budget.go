package cli

import (
	"worktree-care/internal/plan"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) sayOverruns(overruns []plan.Overrun) {
	for _, over := range overruns {
		a.out.Say(ui.Yellow, "%s stays over its budget of %s (%s), with %s of %s that a pass may not take now.",
			tilde(over.Repository), over.Limit, over.Key, text.Count(over.Worktrees, "worktree"), text.Size(over.Size))
	}
}
