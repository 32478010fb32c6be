package cli

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) list() *cli.Command {
	return &cli.Command{
		Name: "list", Aliases: []string{"ls"}, Usage: "Show every linked worktree with its verdict",
		Description: "The biggest gain comes first. Nothing is changed. This is the default command.",
		UsageText: `list # the worktrees of this repository
			list --all --pressure critical # what could go, everywhere, if the disk were nearly full`,
		Flags:  append([]cli.Flag{allFlag(), pressureFlag()}, selectionFlags()...),
		Action: a.looking(arity{}, a.runList),
	}
}

func (a *app) runList(c *cli.Context) error {
	wanted, err := selectionOf(c)
	if err != nil {
		return err
	}
	s, err := a.selectScope(c)
	if err != nil {
		return err
	}
	items, err := a.survey(c.Context, s, wanted, policy.Pass)
	if err != nil {
		return err
	}
	problem, disks := a.lastOf(s.problems), a.disks(s, items)
	defer a.warnOfExpiry(c.Context, s)
	var strays []string
	for _, g := range s.groups {
		strays = append(strays, task.Strays(a.engine.Dirs, g)...)
	}
	document := struct {
		Disks     []diskJSON     `json:"disks"`
		Worktrees []worktreeJSON `json:"worktrees"`
		Strays    []text.Raw     `json:"strays"`
		outcome
	}{disks, mapped(items, worktreeOf), text.Raws(strays), outcomeOf(problem)}
	return cmp.Or(a.report(document, func() {
		for _, path := range strays {
			a.out.Say(ui.Yellow, "%s is not a worktree, and is never deleted.", text.Tilde(path))
		}
		if len(items) == 0 && wanted != (selection{}) {
			a.out.Say(ui.Plain, "No worktree matches; `%s` shows them all.", text.Command("list"))
			return
		} else if len(items) == 0 {
			a.sayEmpty(s)
			return
		}
		a.out.Table(a.listTable(s, s.labels(), items))
		a.out.Blank()
		a.listFooter(s, items, disks)
	}), problem)
}

// mapped converts a list, and never returns nil, so that an empty one is [] in JSON.
func mapped[From, To any](list []From, convert func(From) To) []To {
	out := make([]To, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}

func (a *app) listTable(s scope, names map[string]string, items []reclaim.Item) ui.Table {
	wide := a.out.Width >= 120
	table := ui.Table{Columns: []ui.Column{
		{Title: "WORKTREE", Share: 30}, {Title: "SIZE", Right: true}, {Title: "FREES", Right: true}, {Title: "ACTION"}, {Title: "WHY"},
	}}
	if wide {
		table.Columns = slices.Insert(table.Columns, 1, ui.Column{Title: "BRANCH", Share: 20})
	}
	var repos []string // in the order of their biggest gains
	for _, it := range items {
		if !slices.Contains(repos, it.Repo.Path) {
			repos = append(repos, it.Repo.Path)
		}
	}
	for _, repo := range repos {
		if s.all {
			table.Add(ui.Cell{Text: text.Tilde(repo), Style: ui.Bold})
		}
		for _, it := range items {
			if it.Repo.Path != repo {
				continue
			}
			row := []ui.Cell{
				{Text: cmp.Or(names[it.Path], filepath.Base(it.Path))}, {Text: sizeOrDash(it.Bytes.Total)}, {Text: sizeOrDash(it.Reclaimable())},
				{Text: string(it.Verdict.Action), Style: actionStyles[it.Verdict.Action]}, {Text: it.Verdict.Detail},
			}
			if it.Verdict.Action == "" { // not read yet
				row[1].Text, row[2].Text, row[3].Text = "…", "…", "…"
			}
			if wide {
				row = slices.Insert(row, 1, ui.Cell{Text: cmp.Or(it.Head.Branch, it.Head.Commit.Short()), Style: ui.Cyan})
			}
			table.Add(row...)
		}
	}
	return table
}

func (a *app) listFooter(s scope, items []reclaim.Item, disks []diskJSON) {
	var sum bytesJSON
	var baseless []string
	for _, it := range items {
		if sum.add(it); it.Err == nil && it.Admin != "" && len(it.Branches.Bases) == 0 && !slices.Contains(baseless, it.Repo.Path) {
			baseless = append(baseless, it.Repo.Path)
			a.out.Say(ui.Yellow, "%s has no base branch yet, so no work counts as finished. Commit to main, or name one: git config --add worktreeCare.base BRANCH", text.Tilde(it.Repo.Path))
		}
	}
	for _, disk := range disks {
		a.out.Say(ui.Plain, "Disk %s is %.0f%% full, with %s free: %s pressure.", disk.Mount, disk.UsedPercent, text.Size(disk.Free), disk.Pressure)
	}
	summary := text.Count(len(items), "worktree") + ", " + text.Size(sum.Total) + "; " + text.Size(sum.Reclaimable) + " reclaimable"
	if !slices.ContainsFunc(items, func(it reclaim.Item) bool { return it.Verdict.Action != policy.Keep }) {
		a.out.Say(ui.Bold, "%s.", summary)
		return
	}
	next := []string{"clean"}
	if s.all && s.current != "" {
		next = append(next, "--all")
	}
	if a.engine.Pressure != "" {
		next = append(next, "--pressure", string(a.engine.Pressure))
	}
	a.out.Say(ui.Bold, "%s: %s", summary, text.Command(next...))
}

type diskJSON struct {
	Mount       text.Raw        `json:"mount"`
	Total       int64           `json:"total"`
	Free        int64           `json:"free"`
	UsedPercent float64         `json:"used_percent"`
	Pressure    config.Pressure `json:"pressure"`
}

// disks lists the disks of the worktrees, and that of each repository which has none.
func (a *app) disks(s scope, items []reclaim.Item) []diskJSON {
	disks := []diskJSON{}
	add := func(d folder.Disk, settings config.Settings) {
		if d.Mount != "" && !slices.ContainsFunc(disks, func(seen diskJSON) bool { return string(seen.Mount) == d.Mount }) {
			disks = append(disks, diskJSON{text.Raw(d.Mount), d.Total, d.Free, d.UsedPercent, cmp.Or(a.engine.Pressure, settings.PressureAt(d.UsedPercent))})
		}
	}
	for _, it := range items {
		add(it.Disk, it.Settings)
	}
	for _, g := range s.groups {
		if len(g.Worktrees) == 0 {
			disk, _ := folder.DiskOf(g.Repo.Path)
			add(disk, g.Repo.Settings)
		}
	}
	return disks
}
