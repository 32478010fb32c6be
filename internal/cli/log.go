package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) log() *cli.Command {
	return &cli.Command{
		Name: "log", Usage: "Show what was trimmed, removed, restored and expired, when and why",
		Description: "The newest event comes first.",
		UsageText:   `log --all --limit 10 # the last ten events on this machine`,
		Flags: []cli.Flag{
			allFlag(),
			&cli.UintFlag{Name: "limit", Usage: "show the last `N` events; the default is 50 in a table and all in JSON"},
		},
		Action: a.looking(arity{}, a.runLog),
	}
}

func (a *app) runLog(c *cli.Context) error {
	s, err := a.scope(c)
	if err != nil {
		return err
	}
	defer a.warnOfExpiry(c.Context, s)
	all, problem := a.engine.Dirs.Events()
	events := []state.Event{}
	for _, e := range slices.Backward(all) {
		if e.Repository == nil || s.covers(*e.Repository) {
			events = append(events, e)
		}
	}
	total := len(events)
	if c.IsSet("limit") {
		events = events[:min(uint(total), c.Uint("limit"))]
	} else if !a.line.json {
		events = events[:min(total, 50)]
	}
	document := struct {
		Events []state.Event `json:"events"`
		outcome
	}{events, outcomeOf(problem)}
	return cmp.Or(a.report(document, func() { a.drawLog(events, total) }), problem)
}

func (a *app) drawLog(events []state.Event, total int) {
	if total == 0 {
		a.out.Say(ui.Plain, "Nothing has been trimmed, removed or restored here yet. `%s` shows what a pass would do.", text.Command("clean", "-n"))
		return
	}
	table := ui.Table{Columns: []ui.Column{{Title: "WHEN"}, {Title: "WHAT"}, {Title: "WORKTREE", Share: 22}, {Title: "WHY"}}}
	for _, e := range events {
		name, why := "", e.Reason
		if e.Path != nil {
			name = filepath.Base(string(*e.Path))
		}
		if e.Detail != "" {
			why = strings.TrimPrefix(why+": ", ": ") + string(e.Detail)
		}
		if e.Freed > 0 {
			why += "; freed " + text.Size(e.Freed)
		}
		if e.Archive != nil {
			why += "; archive " + string(*e.Archive)
		}
		style := map[state.EventKind]ui.Style{state.Failure: ui.Red, state.Removed: ui.Green, state.Trimmed: ui.Yellow}[e.Action]
		table.Add(ui.Cell{Text: when(e.Time), Style: ui.Dim}, ui.Cell{Text: string(e.Action), Style: style}, ui.Cell{Text: name}, ui.Cell{Text: why + "; by " + string(e.Trigger)})
	}
	a.out.Table(table)
	if total > len(events) {
		a.out.Say(ui.Dim, "%d older events are not shown; use --limit.", total-len(events))
	}
}
