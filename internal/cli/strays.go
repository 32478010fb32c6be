package cli

import (
	"worktree-care/internal/lookup"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// sayStrays names the folders that are no worktrees, for `list`.
func (a *app) sayStrays(strays []lookup.ListedStray) {
	removable := false
	for _, stray := range strays {
		if stray.Detail == "" {
			a.out.Item(ui.Yellow, "%s is not a worktree, and is never deleted.", tilde(stray.Path))
			continue
		}
		a.out.Item(ui.Yellow, "%s is not a worktree: %s.", tilde(stray.Path), stray.Detail)
		removable = true
	}
	if removable {
		a.out.Say(ui.Plain, "No pass touches such a stray; `du` shows its size. To archive and remove one:")
		a.out.Line(ui.Plain, "    %s PATH", text.Command("remove", "--force"))
		a.out.Blank()
	}
}
