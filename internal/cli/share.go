package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/pass"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) share() *command {
	return &command{
		name:    "share",
		summary: "Make identical files of the checkouts use the same disk blocks",
		details: "It works on btrfs and XFS. It changes no byte, time or inode, so it is safe while they are in use, " +
			"and a later edit in one never shows in another.",
		flags:    []cli.Flag{allFlag()},
		examples: []example{{"share --all", "free space, and keep every worktree as it is"}},
		run:      a.runShare,
	}
}

func (a *app) runShare(c *cli.Context) error {
	response, err := ask(c, a.passes, (*pass.Service).ShareBlocks, c.Bool("all"))
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		if len(response.Shared) == 0 {
			a.sayEmpty(response.Scope)
		}
		a.sayShared(response.Shared)
	})
}

func (a *app) sayShared(all []pass.Deduplication) {
	for _, shared := range all {
		name := tilde(shared.Repository)
		checkouts := text.Count(shared.Checkouts, "checkout")
		switch {
		case !shared.Supported:
			a.out.Say(ui.Yellow, "%s: the file system at %s cannot share blocks between existing files, so nothing was "+
				"done there. That takes btrfs, or XFS with reflink.", name, tilde(shared.Disk))
		case shared.Files == 0:
			a.out.Say(ui.Plain, "%s: there is nothing new to share in %s.", name, checkouts)
		default:
			a.out.Say(ui.Green, "%s: freed %s by sharing the blocks of %s in %s.",
				name, text.Size(shared.Freed), text.Count(shared.Files, "file"), checkouts)
		}
		if shared.Skipped > 0 {
			a.out.Say(ui.Dim, "Left %s that changed meanwhile, or that you may not share.", text.Count(shared.Skipped, "file"))
		}
	}
}

// sayShareable is a line of `du`.
func (a *app) sayShareable(bytes int64) {
	const worthSaying = 1 << 20
	if bytes >= worthSaying {
		a.out.Say(ui.Green, "`%s` would free about %s, and remove nothing.", text.Command("share"), text.Size(bytes))
	}
}
