package cli

import (
	"strings"

	"worktree-care/internal/care/report"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// accountTable has a row for each part of the space, and beneath it the way to free that.
type accountTable struct{ table ui.Table }

func (t *accountTable) heading(title string, rows int) {
	if rows > 0 {
		t.table.Add(ui.Cell{Text: title, Style: ui.Bold})
	}
}

func (t *accountTable) row(name string, bytes int64, note string, commands ...text.Raw) {
	t.table.Add(ui.Cell{Text: "  " + name}, ui.Cell{Text: text.Size(bytes)}, ui.Cell{Text: note})
	for _, command := range commands {
		t.table.AddBeneath(ui.Cell{Text: "    " + string(command), Style: ui.Cyan})
	}
}

func (t *accountTable) rowWithRemedy(name string, bytes int64, note string, remedy report.Remedy) {
	if len(remedy.Hints) > 0 {
		note += "; first " + strings.Join(text.Strings(remedy.Hints), "; ")
	}
	t.row(name, bytes, note, remedy.Commands...)
}

// piles names the biggest, and adds up the rest.
func (t *accountTable) piles(title string, piles []report.Pile) {
	const most = 10
	t.heading(title, len(piles))
	var rest int64
	for i, pile := range piles {
		if i < most {
			t.row(tilde(pile.Path), pile.Bytes, "", pile.Command)
		} else {
			rest += pile.Bytes
		}
	}
	if len(piles) > most {
		t.row(text.Count(len(piles)-most, "other"), rest, "--json has them all")
	}
}

func (t *accountTable) worktrees(usage *report.UsageResponse) {
	ready := usage.Ready
	t.heading("Worktrees", len(ready.Worktrees)+len(usage.Held))
	if len(ready.Worktrees) > 0 {
		t.row("ready to go", ready.Bytes, "in "+text.Count(len(ready.Worktrees), "worktree"), ready.Command)
	}
	for _, held := range usage.Held {
		note := text.Count(len(held.Worktrees), "worktree")
		if held.Cause == policy.StaleLocked {
			note += "; passes take them once you set worktreeCare.keepStaleLock"
		}
		t.rowWithRemedy("held by "+held.Title, held.Bytes, note, held.Remedy)
	}
}

func (t *accountTable) archives(usage *report.UsageResponse) {
	if usage.Kinds.Archives+usage.Reserve == 0 {
		return
	}
	t.heading("Archives", 1)
	if archived := usage.Kinds.Archives - usage.Unowned - usage.Lasting; archived > 0 {
		drop := []string{"archives", "drop", "--older-than", "7d"}
		if usage.Scope.All && usage.Scope.InRepository {
			drop = append(drop, "--all")
		}
		t.row("until they expire", archived, "a drop cannot be undone", text.Raw(text.Command(drop...)))
	}
	t.onlyCopies(usage)
	if usage.Unswept > 0 {
		t.row("left in the store", usage.Unswept, "no archive needs it", text.Raw(text.Command("clean")))
	}
	if kept := usage.Unowned - usage.Unswept; kept > 0 {
		t.row("kept in the store", kept, "for an archive that cannot be read", text.Raw(text.Command("doctor")))
	}
	if usage.Reserve > 0 {
		t.row("set aside", usage.Reserve, "for a trim on a full disk")
	}
}

// onlyCopies names the largest beneath the row of them all.
func (t *accountTable) onlyCopies(usage *report.UsageResponse) {
	const most = 3
	all := usage.OnlyCopies
	if len(all) == 0 {
		return
	}
	t.row("only copies", usage.Lasting, text.Count(len(all), "archive")+", kept until you drop them for good")
	for _, one := range all[:min(len(all), most)] {
		t.row("  "+one.Name, one.Bytes, one.Summary, "  "+one.Command)
	}
}

func (a *app) drawAccount(usage *report.UsageResponse) {
	t := accountTable{table: ui.Table{Columns: []ui.Column{{Share: 45}, {Right: true}, {}}}}
	t.worktrees(usage)
	t.heading("Strays, which no pass touches", len(usage.Strays))
	for _, stray := range usage.Strays {
		t.rowWithRemedy(tilde(stray.Path), stray.Bytes, string(stray.Detail), stray.Remedy)
	}
	t.archives(usage)
	t.piles("Worktrees of repositories that are not known", usage.Uncovered)
	t.piles("Full clones, which only you delete", usage.Clones)
	t.heading("Package caches, which only you prune", len(usage.Caches))
	for _, cache := range usage.Caches {
		t.row(cache.Name, cache.Bytes, tilde(cache.Path), cache.Command)
	}
	a.out.Table(t.table)
}
