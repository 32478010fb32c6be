package cli

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archivesVerify() *cli.Command {
	return &cli.Command{
		Name: "verify", ArgsUsage: "[ID...]", Usage: "Check that archives are whole and can be restored",
		UsageText: `archives verify --all # read every archive on this machine`,
		Flags:     []cli.Flag{allFlag()},
		Action:    a.looking(arity{0, many}, a.runArchivesVerify),
	}
}

type verdictJSON struct {
	ID       string     `json:"id"`
	OK       bool       `json:"ok"`
	Problems []text.Raw `json:"problems"`
}

func (a *app) runArchivesVerify(c *cli.Context) error {
	s, err := a.scope(c)
	if err != nil {
		return err
	}
	catalog := a.catalog(c.Context, s)
	if c.NArg() > 0 {
		var named archive.Catalog
		for _, name := range c.Args().Slice() {
			found, err := catalog.Find(name, s.within())
			if err != nil {
				return err
			}
			named.Archives = append(named.Archives, found)
		}
		catalog, s.all = named, true
	}
	verdicts := []verdictJSON{}
	var problems []error
	note := func(id string, found ...error) {
		problems = append(problems, found...)
		verdicts = append(verdicts, verdictJSON{id, len(found) == 0, mapped(found, func(err error) text.Raw { return text.Raw(err.Error()) })})
	}
	for _, dir := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		note(filepath.Base(dir), catalog.Unreadable[dir])
	}
	for _, d := range s.dated(c.Context, catalog) {
		note(d.ID, d.Verify(c.Context, d.Repo)...)
	}
	problem := a.lastOf(problems)
	document := struct {
		Archives []verdictJSON `json:"archives"`
		outcome
	}{verdicts, outcomeOf(problem)}
	return cmp.Or(a.report(document, func() {
		for _, v := range verdicts {
			if v.OK {
				a.out.Line(ui.Plain, "%s  ok", v.ID)
			} else {
				a.out.Line(ui.Red, "%s  FAILED", v.ID)
			}
		}
		a.out.Line(ui.Bold, "Checked %s.", text.Count(len(verdicts), "archive"))
	}), problem)
}
