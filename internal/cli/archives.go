package cli

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archives() *cli.Command {
	return &cli.Command{
		Name: "archives", Usage: "List archives; show, verify or drop one",
		UsageText: `archives --all # every archive on this machine, newest first
			archives --all --grep migration # find lost work`,
		Flags:       []cli.Flag{allFlag(), &cli.StringFlag{Name: "grep", Usage: "only those with `TEXT` in a branch, a commit subject or a file name"}},
		Subcommands: []*cli.Command{a.archivesShow(), a.archivesVerify(), a.archivesDrop()},
		Action:      a.looking(arity{}, a.runArchives),
	}
}

type archiveJSON struct {
	ID         string    `json:"id"`
	Path       text.Raw  `json:"path"`
	Repository text.Raw  `json:"repository"`
	Branch     *text.Raw `json:"branch"`
	Head       git.OID   `json:"head"`
	Ref        string    `json:"ref"`
	Dir        text.Raw  `json:"dir"`
	Bytes      int64     `json:"bytes"`
	SoleCopy   bool      `json:"sole_copy"`
	Reason     string    `json:"reason"`
	Summary    text.Raw  `json:"summary"`
	Created    *string   `json:"created"`
	Expires    *string   `json:"expires"`
}

func archiveOf(d archive.Dated) archiveJSON {
	return archiveJSON{
		ID: d.ID, Path: d.Path, Repository: d.Repository, Branch: text.OrNil(string(d.Branch)), Head: d.Head,
		Ref: d.Ref(), Dir: text.Raw(d.Dir), Bytes: d.Bytes(), SoleCopy: d.Sole, Reason: string(d.Reason), Summary: d.Summary,
		Created: timeJSON(d.Created), Expires: timeJSON(d.Expires),
	}
}

func expiry(d archive.Dated) string {
	switch {
	case d.Expires.IsZero():
		return "never"
	case d.Expired(time.Now()):
		return "at the next pass"
	}
	return "in " + text.FormatDuration(time.Until(d.Expires))
}

// warnOfExpiry names the archives that hold the only copy of something and have less than a week left.
func (a *app) warnOfExpiry(ctx context.Context, s scope) {
	const notice, most = 7 * 24 * time.Hour, 5
	soon := slices.DeleteFunc(s.dated(ctx, a.catalog(ctx, s)), func(d archive.Dated) bool {
		// One that was restored is no longer the only copy.
		return !d.Sole || !d.Expired(time.Now().Add(notice)) || git.IsCheckout(string(d.Path))
	})
	slices.SortFunc(soon, func(a, b archive.Dated) int { return a.Expires.Compare(b.Expires) })
	for _, d := range soon[:min(len(soon), most)] {
		a.warn(fault.Failed("expiring", "the archive of %s holds the only copy of something, and expires %s", text.Tilde(string(d.Path)), expiry(d)).
			Next("%s", text.Command("restore", d.ID)))
	}
	if len(soon) > most {
		a.errs.Line(ui.Yellow, "warning: so do %d more; see %s", len(soon)-most, text.Command("archives"))
	}
}

func (a *app) runArchives(c *cli.Context) error {
	s, err := a.scope(c)
	if err != nil {
		return err
	}
	catalog := a.catalog(c.Context, s)
	for _, dir := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		a.warn(catalog.Unreadable[dir])
	}
	dated := s.dated(c.Context, catalog)
	if c.IsSet("grep") {
		dated = slices.DeleteFunc(dated, func(d archive.Dated) bool {
			found, err := d.Mentions(c.Context, d.Repo, c.String("grep"))
			if err != nil {
				a.warn(err)
			}
			return !found
		})
	}
	return a.report(map[string]any{"archives": mapped(dated, archiveOf)}, func() {
		switch {
		case len(dated) > 0:
			a.drawArchives(dated)
		case c.IsSet("grep"):
			a.out.Say(ui.Plain, "No archive mentions %q; --all searches those of every repository.", c.String("grep"))
		case len(catalog.Archives) > 0:
			a.out.Say(ui.Plain, "No archives here; `%s` shows those of other repositories.", text.Command("archives", "--all"))
		default:
			a.out.Say(ui.Plain, "No archives. `clean`, `remove` and `archive` make them.")
		}
	})
}

func (a *app) drawArchives(dated []archive.Dated) {
	table := ui.Table{Columns: []ui.Column{{Title: "ID"}, {Title: "WORKTREE", Share: 22}, {Title: "SIZE", Right: true}, {Title: "EXPIRES"}, {Title: "HOLDS"}}}
	var total int64
	for _, d := range dated {
		holds := cmp.Or(string(d.Branch), d.Head.Short()) + ": " + string(d.Summary)
		if total += d.Bytes(); d.Sole {
			holds += "; only copy"
		}
		table.Add(ui.Cell{Text: d.ID, Style: ui.Yellow}, ui.Cell{Text: filepath.Base(string(d.Path))},
			ui.Cell{Text: text.Size(d.Bytes())}, ui.Cell{Text: expiry(d)}, ui.Cell{Text: holds})
	}
	a.out.Table(table)
	a.out.Blank()
	a.out.Say(ui.Bold, "%s, %s. To bring one back: %s ID", text.Count(len(dated), "archive"), text.Size(total), text.Command("restore"))
}

// namedArchive returns the archive that the first argument names.
func (a *app) namedArchive(c *cli.Context) (archive.Dated, scope, error) {
	s, err := a.scope(c)
	if err != nil {
		return archive.Dated{}, s, err
	}
	catalog := a.catalog(c.Context, s)
	found, err := catalog.Find(c.Args().First(), s.current)
	if fault.Is(err, archive.NotFound) && c.IsSet("repo") { // whose archives are another repository's
		found, err = catalog.Find(c.Args().First(), "")
	}
	if err != nil {
		return archive.Dated{}, s, err
	}
	return archive.Date(c.Context, []*archive.Archive{found})[0], s, nil
}
