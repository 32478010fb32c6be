package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/report"
	"worktree-care/internal/config"
	"worktree-care/internal/document"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) list() *command {
	return &command{
		name:    "list",
		aliases: []string{"ls"},
		summary: "Show every linked worktree with its verdict",
		details: "The biggest gain comes first. Nothing is changed. This is the default command. " +
			"Outside a repository, it also searches your home folder.",
		flags: append([]cli.Flag{allFlag(), pressureFlag()}, selectionFlags()...),
		examples: []example{
			{"list", "the worktrees of this repository"},
			{"list --all --pressure critical", "what could go, everywhere, if the disk were nearly full"},
		},
		run: a.runList,
	}
}

func (a *app) runList(c *cli.Context) error {
	selection, err := a.selectionOf(c)
	if err != nil {
		return err
	}
	a.observer.liveTable = true
	request := report.ListRequest{All: c.Bool("all"), Repository: c.String("repo"), Selection: selection}
	response, err := ask(c, a.reports, (*report.Service).List, request)
	if err != nil {
		return err
	}
	defer a.warnOfExpiry(response.Expiring)
	return a.reportOutcome(response, response.Outcome, func() {
		a.sayResetBranches(response.Reset)
		a.sayStrays(response.AboutStrays)
		switch {
		case len(response.Worktrees) > 0:
			a.out.Table(a.listTable(response.Worktrees, response.Scope.All))
			a.out.Blank()
			a.listFooter(c, response)
		case response.Uncovered == nil || len(response.Uncovered.Roots) == 0:
			a.sayNoneSelected(selection, response.Scope)
		}
		a.drawUncovered(response.Uncovered, len(response.Worktrees) > 0)
	})
}

func (a *app) listTable(worktrees []document.Worktree, withHeadings bool) ui.Table {
	wide := a.out.Width >= 120
	table := ui.Table{Columns: []ui.Column{
		{Title: "WORKTREE", Share: 27},
		{Title: "SIZE", Right: true},
		{Title: "FREES", Right: true},
		{Title: "WORK"},
		{Title: "ACTION"},
		{Title: "WHY"},
	}}
	if wide {
		table.Columns = slices.Insert(table.Columns, 1, ui.Column{Title: "BRANCH", Share: 20})
	}
	var repositories []text.Raw // in the order of their biggest gains
	for _, w := range worktrees {
		if !slices.Contains(repositories, w.Repository) {
			repositories = append(repositories, w.Repository)
		}
	}
	for _, repository := range repositories {
		if withHeadings {
			table.Add(ui.Cell{Text: tilde(repository), Style: ui.Bold})
		}
		for _, w := range worktrees {
			if w.Repository == repository {
				table.Add(listRow(w, wide)...)
			}
		}
	}
	return table
}

func (a *app) listFooter(c *cli.Context, response *report.ListResponse) {
	for _, repository := range response.Baseless {
		a.out.Say(ui.Yellow, "%s has no base branch yet, so no work counts as finished. "+
			"Commit to main, or name one: git config --add worktreeCare.base BRANCH", text.Tilde(repository))
	}
	for _, disk := range response.Disks {
		a.out.Say(ui.Plain, "Disk %s is %s, with %s free: %s pressure.",
			disk.Mount, disk.Fullness(), text.Size(disk.Free), disk.Pressure)
	}
	a.sayOverruns(response.Overruns)
	a.sayWhyLessIsFreed(response.Bytes)
	summary := fmt.Sprintf("%s, %s; %s reclaimable", text.Count(len(response.Worktrees), "worktree"),
		text.Size(response.Bytes.Total), text.Size(response.Bytes.Reclaimable))
	if !slices.ContainsFunc(response.Worktrees, func(w document.Worktree) bool { return w.Action != policy.Keep }) {
		a.out.Say(ui.Bold, "%s.", summary)
		return
	}
	if selection, _ := a.selectionOf(c); selection.Narrows() { // it has been checked; a clean would take others too
		a.out.Say(ui.Bold, "%s.", summary)
		return
	}
	next := []string{"clean"}
	if response.Scope.All && response.Scope.InRepository {
		next = append(next, "--all")
	}
	if pressure, _ := choice(a, c, "pressure", config.Pressures); pressure != "" { // it has been checked
		next = append(next, "--pressure", string(pressure))
	}
	a.out.Say(ui.Bold, "%s: %s", summary, text.Command(next...))
}
