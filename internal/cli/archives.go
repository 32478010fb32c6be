package cli

import (
	"cmp"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/report"
	"worktree-care/internal/catalog"
	"worktree-care/internal/fault"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archives() *command {
	return &command{
		name:    "archives",
		summary: "List archives; show, verify or drop one",
		flags: []cli.Flag{
			allFlag(),
			&cli.StringFlag{Name: "grep", Usage: "only those with `TEXT` in a branch, a commit subject or a file name"},
		},
		examples: []example{
			{"archives --all", "every archive on this machine, newest first"},
			{"archives --all --grep migration", "find lost work"},
		},
		subcommands: []*command{a.archivesShow(), a.archivesVerify(), a.archivesDrop()},
		run:         a.runArchives,
	}
}

func (a *app) runArchives(c *cli.Context) error {
	request := report.ArchivesRequest{All: c.Bool("all"), Grep: c.String("grep")}
	response, err := ask(c, a.reports, (*report.Service).Archives, request)
	if err != nil {
		return err
	}
	return a.report(response, func() {
		switch {
		case len(response.Archives)+len(response.Trims) > 0:
			a.drawArchives(slices.Concat(response.Archives, response.Trims), response.Bytes)
		case request.Grep != "":
			a.out.Say(ui.Plain, "No archive mentions %q; --all searches those of every repository.", request.Grep)
		case response.OnMachine > 0:
			a.out.Say(ui.Plain, "No archives here; `%s` shows those of other repositories.", text.Command("archives", "--all"))
		default:
			a.out.Say(ui.Plain, "No archives. `clean`, `remove` and `archive` make them.")
		}
	})
}

func (a *app) drawArchives(archives []catalog.Description, total int64) {
	table := ui.Table{Columns: []ui.Column{
		{Title: "ID"},
		{Title: "WORKTREE", Share: 22},
		{Title: "SIZE", Right: true},
		{Title: "EXPIRES"},
		{Title: "HOLDS"},
	}}
	for _, archive := range archives {
		holds := cmp.Or(orEmpty(archive.Branch), archive.Head.Short()) + ": " + string(archive.Summary)
		if archive.Stray {
			holds = "a stray: " + string(archive.Summary)
		}
		if archive.SoleCopy {
			holds += "; only copy"
		}
		table.Add(
			ui.Cell{Text: archive.ID, Style: ui.Yellow},
			ui.Cell{Text: scope.FolderName(archive.Path, archive.Repository)},
			ui.Cell{Text: text.Size(archive.Bytes)},
			ui.Cell{Text: describeExpiry(archive)},
			ui.Cell{Text: holds},
		)
	}
	a.out.Table(table)
	a.out.Blank()
	a.out.Say(ui.Bold, "%s, %s on disk. To bring one back: %s ID",
		text.Count(len(archives), "archive"), text.Size(total), text.Command("restore"))
}

func describeExpiry(archive catalog.Description) string {
	left := time.Until(archive.Expires.Time)
	switch {
	case archive.Needed:
		return "once unused"
	case archive.Expires.IsZero():
		return "never"
	case left <= 0:
		return "at the next pass"
	}
	return "in " + text.FormatDuration(left)
}

// warnOfExpiry names the first few of the archives that hold the only copy of something and will soon go.
func (a *app) warnOfExpiry(expiring []catalog.Description) {
	const most = 5
	for _, archive := range expiring[:min(len(expiring), most)] {
		const message = "the archive of %s holds the only copy of something, and expires %s"
		a.observer.Warn(fault.Failed("expiring", message, tilde(archive.Path), describeExpiry(archive)).
			Next("%s", text.Command("restore", archive.ID)))
	}
	if len(expiring) > most {
		a.errs.Line(ui.Yellow, "warning: so do %d more; see %s", len(expiring)-most, text.Command("archives"))
	}
}
