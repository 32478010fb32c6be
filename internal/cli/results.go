package cli

import (
	"slices"

	"worktree-care/internal/care/pass"
	"worktree-care/internal/catalog"
	"worktree-care/internal/policy"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// resultPrinter words what a pass did or, in a dry run, would.
type resultPrinter struct {
	out    *ui.Output
	dryRun bool
	// showKept is for worktrees that the user named. Of the others, only one that was to go is shown when it stays.
	showKept bool
}

func (p resultPrinter) verb(done, would string) string { return doneOrWould(p.dryRun, done, would) }

func (p resultPrinter) expired(archive catalog.Description) {
	p.out.Item(ui.Plain, "%s archive %s of %s (%s)", p.verb("Expired", "Would expire"),
		archive.ID, scope.FolderName(archive.Path, archive.Repository), text.Size(archive.Bytes))
}

func (p resultPrinter) result(r pass.Result) {
	switch {
	case r.Action == policy.Remove && r.OnlyRecord != "":
		p.out.Item(ui.Green, "%s the record %s, and no folder", p.verb("Removed", "Would remove"), r.OnlyRecord)
	case r.Action == policy.Remove:
		p.out.Item(ui.Green, "%s %s (%s%s): %s",
			p.verb("Removed", "Would remove"), r.Name, text.Size(r.Freed), afterArchive(r.Space), r.Detail)
		p.inSnapshot(r)
		if r.DeletedBranch != "" {
			p.out.Line(ui.Plain, "  deleted its branch %s", r.DeletedBranch)
		}
		if r.Archive != nil {
			p.out.Line(ui.Plain, "  undo: %s", text.Command("restore", *r.Archive))
		}
	case r.Action == policy.Trim:
		p.out.Item(ui.Yellow, "%s %s (%s of build output%s): %s",
			p.verb("Trimmed", "Would trim"), r.Name, text.Size(r.Freed), afterArchive(r.Space), r.Detail)
		p.inSnapshot(r)
		p.howToUndoTrim(r)
	case r.Failure == nil && (p.showKept || r.Stopped):
		p.out.Item(ui.Plain, "%s %s: %s", p.verb("Kept", "Would keep"), r.Name, r.Detail)
	}
}

func (p resultPrinter) inSnapshot(r pass.Result) {
	if matters(r.InSnapshot, r.Freed) {
		p.out.Line(ui.Plain, "  the disk gains %s more when the snapshot that holds it goes", text.Size(r.InSnapshot))
	}
}

func (p resultPrinter) howToUndoTrim(r pass.Result) {
	switch {
	case r.Archive != nil:
		p.out.Line(ui.Plain, "  undo: %s", text.Command("restore", *r.Archive))
	case !p.dryRun:
		p.out.Line(ui.Plain, "  undo: build it again; only compiler output went")
	}
}

// resultUnlessKept is for commands that end with an error for each worktree that stays.
func (p resultPrinter) resultUnlessKept(r pass.Result) {
	for _, process := range r.Signalled {
		p.out.Item(ui.Yellow, "%s SIGTERM to %s (pid %d) in %s",
			p.verb("Sent", "Would send"), process.Name, process.PID, r.Name)
	}
	if r.Action != policy.Keep {
		p.result(r)
	}
}

func (p resultPrinter) summary(results []pass.Result) {
	p.total(results)
	if slices.ContainsFunc(results, func(r pass.Result) bool { return r.Action == policy.Keep }) {
		p.out.Say(ui.Plain, "`%s` says why each stays.", text.Command("list"))
	}
}

func (p resultPrinter) total(results []pass.Result) {
	total := pass.TotalOf(results)
	count := map[policy.Action]int{}
	for _, r := range results {
		count[r.Action]++
	}
	p.out.Say(ui.Bold, "%s %s%s: %d removed, %d trimmed, %d kept.", p.verb("Freed", "Would free"),
		text.Size(total.Freed), afterArchive(total), count[policy.Remove], count[policy.Trim], count[policy.Keep])
	if matters(total.InSnapshot, total.Freed) {
		p.out.Say(ui.Plain, "Snapshots still hold %s, which the disk gains when they go.", text.Size(total.InSnapshot))
	}
	if !p.dryRun && count[policy.Remove]+count[policy.Trim] > 1 {
		p.out.Line(ui.Plain, "To undo it all: %s", text.Command("restore", "--last"))
	}
}
