package cli

import (
	"cmp"
	"math"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/report"
	"worktree-care/internal/policy"
	"worktree-care/internal/scope"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) log() *command {
	return &command{
		name:    "log",
		summary: "Show what was trimmed, removed, restored and expired, when and why",
		details: "The newest event comes first.",
		flags: []cli.Flag{
			allFlag(),
			&cli.UintFlag{Name: "limit", Usage: "show the last `N` events; the default is 50 in a table and all in JSON"},
		},
		examples: []example{{"log --all --limit 10", "the last ten events on this machine"}},
		run:      a.runLog,
	}
}

func (a *app) runLog(c *cli.Context) error {
	request := report.LogRequest{All: c.Bool("all"), Limit: 50}
	switch {
	case c.IsSet("limit"):
		request.Limit = c.Uint("limit")
	case a.line.json:
		request.Limit = math.MaxUint
	}
	response, err := ask(c, a.reports, (*report.Service).Log, request)
	if err != nil {
		return err
	}
	defer a.warnOfExpiry(response.Expiring)
	return a.reportOutcome(response, response.Outcome, func() { a.drawLog(response) })
}

var eventStyles = map[state.EventKind]ui.Style{
	state.Failure: ui.Red,
	state.Removed: ui.Green,
	state.Trimmed: ui.Yellow,
}

func (a *app) drawLog(response *report.LogResponse) {
	if response.Total == 0 {
		a.out.Say(ui.Plain, "Nothing has been trimmed, removed or restored here yet. `%s` shows what a pass would do.",
			text.Command("clean", "-n"))
		return
	}
	table := ui.Table{
		Columns: []ui.Column{{Title: "WHEN"}, {Title: "WHAT"}, {Title: "WORKTREE", Share: 22}, {Title: "WHY"}},
	}
	for _, event := range response.Events {
		name := ""
		if event.Path != nil {
			name = scope.FolderName(*event.Path, text.Raw(orEmpty(event.Repository)))
		}
		table.Add(
			ui.Cell{Text: localTime(event.Time), Style: ui.Dim},
			ui.Cell{Text: string(event.Action), Style: eventStyles[event.Action]},
			ui.Cell{Text: name},
			ui.Cell{Text: describeEvent(event)},
		)
	}
	a.out.Table(table)
	if hidden := response.Total - len(response.Events); hidden > 0 {
		a.out.Say(ui.Dim, "%d older events are not shown; use --limit.", hidden)
	}
}

func describeEvent(event state.Event) string {
	why := cmp.Or(string(event.Detail), event.Reason)
	if event.Action == state.Trimmed && event.Reason != string(policy.Requested) {
		why += ", not used lately"
	}
	if event.Freed > 0 {
		why += "; freed " + text.Size(event.Freed)
	}
	if event.Archive != nil {
		why += "; archive " + string(*event.Archive)
	}
	return why + "; by " + string(event.Trigger)
}
