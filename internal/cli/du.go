package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/report"
	"worktree-care/internal/config"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) du() *command {
	return &command{
		name:     "du",
		aliases:  []string{"disk-usage"},
		summary:  "Show where the space went, and the commands that free it",
		flags:    []cli.Flag{allFlag(), pressureFlag()},
		examples: []example{{"du --all", "worktrees, strays, archives, clones and package caches"}},
		run:      a.runDu,
	}
}

func (a *app) runDu(c *cli.Context) error {
	response, err := ask(c, a.reports, (*report.Service).Usage, c.Bool("all"))
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		if len(response.Repositories) == 0 {
			a.sayEmpty(response.Scope)
		} else {
			a.drawUsage(response)
		}
		if len(response.Repositories) == 0 && response.Total == 0 {
			return
		}
		a.out.Blank()
		a.drawAccount(response)
		a.out.Blank()
		a.sayWhyLessIsFreed(response.Bytes)
		a.sayShareable(response.Shareable)
		a.out.Say(ui.Bold, "%s in all; %s reclaimable now.", text.Size(response.Total), text.Size(response.Bytes.Reclaimable))
	})
}

var pressureStyles = map[config.Pressure]ui.Style{
	config.Normal: ui.Blue, config.High: ui.Yellow, config.Critical: ui.Red,
}

// usageChart is a table of sizes, each with a bar for its part of the whole.
type usageChart struct {
	table    ui.Table
	whole    int64
	barWidth int
}

func (u *usageChart) heading(title string) { u.table.Add(ui.Cell{Text: title, Style: ui.Bold}) }

func (u *usageChart) row(name string, bytes int64, style ui.Style, note string) {
	bar := ui.Cell{Text: ui.Bar(bytes, u.whole, u.barWidth), Style: style}
	u.table.Add(ui.Cell{Text: "  " + name}, ui.Cell{Text: text.Size(bytes)}, bar, ui.Cell{Text: note})
}

func (u *usageChart) disk(d report.Disk) {
	bar := ui.Cell{Text: ui.Bar(int64(d.UsedPercent), 100, u.barWidth), Style: pressureStyles[d.Pressure]}
	note := ui.Cell{Text: fmt.Sprintf("%s, %s", d.Fullness(), d.Pressure)}
	u.table.Add(ui.Cell{Text: "  " + string(d.Mount)}, ui.Cell{Text: text.Size(d.Total)}, bar, note)
}

func (u *usageChart) shares(title string, shares []report.UsageRow) {
	if len(shares) > 0 {
		u.heading(title)
	}
	for _, share := range shares {
		u.row(tilde(share.Name), share.Total(), ui.Blue, text.Size(share.Bytes.Reclaimable)+" reclaimable")
	}
}

func (a *app) drawUsage(usage *report.UsageResponse) {
	chart := usageChart{
		table:    ui.Table{Columns: []ui.Column{{Share: 30}, {Right: true}, {}, {}}},
		whole:    usage.Bytes.Total + usage.Kinds.Archives,
		barWidth: a.out.Width / 6,
	}
	chart.heading("Disks")
	for _, disk := range usage.Disks {
		chart.disk(disk)
	}
	if len(usage.ByDisk) > 1 {
		chart.shares("Worktrees and archives by disk", usage.ByDisk)
	}
	chart.shares("By repository", usage.Repositories)
	chart.shares("By task", usage.Tasks)
	chart.heading("By kind")
	chart.row("build output", usage.Kinds.BuildOutput, ui.Blue, "dependencies and compiler output")
	chart.row("checked-out files", usage.Kinds.Checkout, ui.Blue, "git has them")
	chart.row("other data", usage.Kinds.Data, ui.Blue, "untracked or ignored")
	chart.row("archives", usage.Kinds.Archives, ui.Blue, "the whole store is "+text.Size(usage.Store))
	chart.heading("A pass would free, by pressure")
	for _, pressure := range config.Pressures {
		chart.row(string(pressure), usage.ByPressure[pressure], ui.Green, "")
	}
	a.out.Table(chart.table)
}
