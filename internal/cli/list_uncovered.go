package cli

import (
	"worktree-care/internal/care/report"
	"worktree-care/internal/lists"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// drawUncovered shows what a search of the home folder found, if there was one.
func (a *app) drawUncovered(found *report.Uncovered, afterTable bool) {
	if found == nil {
		return
	}
	if len(found.Roots) > 0 {
		if afterTable {
			a.out.Blank()
		}
		a.drawUncoveredWorktrees(found)
	}
	if !found.Complete {
		a.out.Say(ui.Yellow, "The search of your home folder ran out of time, so there may be worktrees that it missed.")
	}
}

func (a *app) drawUncoveredWorktrees(found *report.Uncovered) {
	a.out.Say(ui.Bold, "Found in your home folder, and not covered yet:")
	if len(found.Worktrees) > 0 {
		a.out.Table(a.listTable(found.Worktrees, true))
		a.out.Blank()
		a.out.Say(ui.Bold, "%s, %s; %s reclaimable.", text.Count(len(found.Worktrees), "worktree"),
			text.Size(found.Bytes.Total), text.Size(found.Bytes.Reclaimable))
	}
	if len(found.Unread) > 0 {
		a.out.Say(ui.Yellow, "There was no time to read %s:", text.Count(len(found.Unread), "worktree"))
		a.out.Items(lists.Map(found.Unread, tilde))
	}
	a.out.Say(ui.Plain, "A clean takes these only when you run it in their repository. "+
		"To cover them from anywhere, and in automatic passes:")
	for _, root := range found.Roots {
		a.out.Line(ui.Plain, "    git config --global --add worktreeCare.root %s", text.ShellQuote(string(root)))
	}
}
