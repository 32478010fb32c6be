package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) du() *cli.Command {
	return &cli.Command{
		Name: "du", Aliases: []string{"disk-usage"}, Usage: "Show used and reclaimable space by disk, repository, task and kind",
		UsageText: `du --all # where the space went, archives included`,
		Flags:     []cli.Flag{allFlag(), pressureFlag()},
		Action:    a.looking(arity{}, a.runDu),
	}
}

type shareJSON struct {
	Name      text.Raw  `json:"name"`
	Worktrees int       `json:"worktrees"`
	Bytes     bytesJSON `json:"bytes"`
	Archives  int64     `json:"archive_bytes"`
}

type usageJSON struct {
	Disks        []diskJSON  `json:"disks"`
	ByDisk       []shareJSON `json:"by_disk"`
	Repositories []shareJSON `json:"repositories"`
	Tasks        []shareJSON `json:"tasks"`
	Kinds        struct {
		Checkout    int64 `json:"checkout"`
		BuildOutput int64 `json:"build_output"`
		Data        int64 `json:"data"`
		Archives    int64 `json:"archives"`
	} `json:"kinds"`
	Bytes      bytesJSON                 `json:"bytes"`
	ByPressure map[config.Pressure]int64 `json:"reclaimable_by_pressure"`
	outcome
}

// shares adds up worktrees and archives by some name of theirs.
type shares []shareJSON

func (s *shares) named(name string) *shareJSON {
	i := slices.IndexFunc(*s, func(share shareJSON) bool { return string(share.Name) == name })
	if i < 0 {
		i, *s = len(*s), append(*s, shareJSON{Name: text.Raw(name)})
	}
	return &(*s)[i]
}

func (s *shares) add(name string, it reclaim.Item) {
	share := s.named(name)
	share.Worktrees++
	share.Bytes.add(it)
}

func (s shares) sorted() []shareJSON {
	slices.SortStableFunc(s, func(a, b shareJSON) int { return cmp.Compare(b.Bytes.Total+b.Archives, a.Bytes.Total+a.Archives) })
	return append([]shareJSON{}, s...)
}

func (a *app) runDu(c *cli.Context) error {
	s, err := a.scope(c)
	if err != nil {
		return err
	}
	items, err := a.scan(c.Context, s.groups, policy.Pass, nil)
	if err != nil {
		return err
	}
	problem := a.lastOf(s.problems)
	archives := slices.DeleteFunc(a.catalog(c.Context, s).Archives, func(a *archive.Archive) bool { return !s.covers(a.Repository) })
	u := sumUp(items, archives)
	u.Disks, u.outcome = a.disks(s, items), outcomeOf(problem)
	return cmp.Or(a.report(u, func() {
		if len(items)+len(archives) == 0 {
			a.sayEmpty(s)
		} else {
			a.drawUsage(u)
		}
	}), problem)
}

func sumUp(items []reclaim.Item, archives []*archive.Archive) usageJSON {
	u := usageJSON{ByPressure: map[config.Pressure]int64{config.Normal: 0, config.High: 0, config.Critical: 0}}
	var disks, repos, tasks shares
	for _, it := range items {
		disks.add(it.Disk.Mount, it)
		repos.add(it.Repo.Path, it)
		if it.Record != nil && it.Record.HasTask() {
			tasks.add(string(cmp.Or(it.Record.Task, it.Record.Ticket)), it)
		}
		u.Bytes.add(it)
		for _, pressure := range config.Pressures {
			u.ByPressure[pressure] += it.Judged(policy.Pass, pressure).Reclaimable()
		}
	}
	for _, a := range archives {
		disk, _ := folder.DiskOf(a.Dir)
		disks.named(disk.Mount).Archives += a.Bytes()
		repos.named(string(a.Repository)).Archives += a.Bytes()
		u.Kinds.Archives += a.Bytes()
	}
	u.Kinds.BuildOutput, u.Kinds.Data = u.Bytes.BuildOutput, u.Bytes.Data
	u.Kinds.Checkout = max(u.Bytes.Total-u.Bytes.BuildOutput-u.Bytes.Data, 0)
	u.ByDisk, u.Repositories, u.Tasks = disks.sorted(), repos.sorted(), tasks.sorted()
	return u
}

func (a *app) drawUsage(u usageJSON) {
	whole, width := u.Bytes.Total+u.Kinds.Archives, a.out.Width/4
	table := ui.Table{Columns: []ui.Column{{Share: 30}, {Right: true}, {}, {}}}
	row := func(name string, bytes, of int64, style ui.Style, note string) {
		table.Add(ui.Cell{Text: "  " + name}, ui.Cell{Text: text.Size(bytes)}, ui.Cell{Text: ui.Bar(bytes, of, width), Style: style}, ui.Cell{Text: note})
	}
	heading := func(title string) { table.Add(ui.Cell{Text: title, Style: ui.Bold}) }
	section := func(title string, shares []shareJSON) {
		if len(shares) > 0 {
			heading(title)
		}
		for _, s := range shares {
			row(text.Tilde(string(s.Name)), s.Bytes.Total+s.Archives, whole, ui.Blue, text.Size(s.Bytes.Reclaimable)+" reclaimable")
		}
	}
	heading("Disks")
	for _, d := range u.Disks {
		table.Add(ui.Cell{Text: "  " + string(d.Mount)}, ui.Cell{Text: text.Size(d.Total)}, ui.Cell{Text: ui.Bar(int64(d.UsedPercent), 100, width), Style: pressureStyles[d.Pressure]},
			ui.Cell{Text: fmt.Sprintf("%.0f%% full, %s", d.UsedPercent, d.Pressure)})
	}
	if len(u.ByDisk) > 1 {
		section("Worktrees and archives by disk", u.ByDisk)
	}
	section("By repository", u.Repositories)
	section("By task", u.Tasks)
	heading("By kind")
	row("build output", u.Kinds.BuildOutput, whole, ui.Blue, "can be rebuilt")
	row("checked-out files", u.Kinds.Checkout, whole, ui.Blue, "git has them")
	row("other data", u.Kinds.Data, whole, ui.Blue, "untracked or ignored")
	row("archives", u.Kinds.Archives, whole, ui.Blue, "until they expire")
	heading("A pass would free, by pressure")
	for _, pressure := range config.Pressures {
		row(string(pressure), u.ByPressure[pressure], whole, ui.Green, "")
	}
	a.out.Table(table)
	a.out.Blank()
	a.out.Say(ui.Bold, "%s in all; %s reclaimable now.", text.Size(whole), text.Size(u.Bytes.Reclaimable))
}

var pressureStyles = map[config.Pressure]ui.Style{config.Normal: ui.Blue, config.High: ui.Yellow, config.Critical: ui.Red}
