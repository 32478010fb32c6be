package cli

import (
	"cmp"
	"strings"
	"time"

	"worktree-care/internal/document"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

var actionStyles = map[policy.Action]ui.Style{policy.Remove: ui.Green, policy.Trim: ui.Yellow, policy.Keep: ui.Dim}

func listRow(w document.Worktree, wide bool) []ui.Cell {
	row := []ui.Cell{{Text: w.Name}}
	if wide {
		row = append(row, ui.Cell{Text: cmp.Or(w.Checkout.Branch, w.Checkout.Commit.Short()), Style: ui.Cyan})
	}
	if w.Action == "" { // not read yet
		pending := ui.Cell{Text: "…"}
		return append(row, pending, pending, pending, pending, ui.Cell{})
	}
	return append(row,
		ui.Cell{Text: sizeOrDash(w.Bytes.Total)},
		ui.Cell{Text: sizeOrDash(w.Bytes.Reclaimable)},
		workCell(w),
		ui.Cell{Text: string(w.Action), Style: actionStyles[w.Action]},
		ui.Cell{Text: whyInShort(w, wide)},
	)
}

// workCell says in one word what a removal would have to archive.
func workCell(w document.Worktree) ui.Cell {
	switch work := policy.Work(orEmpty(w.Work)); {
	case work == "":
		return ui.Cell{Text: "-"}
	case work == policy.Finished:
		return ui.Cell{Text: "merged", Style: ui.Green}
	case work != policy.Local:
		return ui.Cell{Text: string(work)}
	case w.Changed+w.Untracked > 0:
		return ui.Cell{Text: "dirty", Style: ui.Yellow}
	case w.Unpushed > 0:
		return ui.Cell{Text: "unpushed", Style: ui.Yellow}
	default: // by a submodule, or by a revert
		return ui.Cell{Text: string(work), Style: ui.Yellow}
	}
}

// whyInShort leaves the details of the work to a wide table, and to `why`.
func whyInShort(w document.Worktree, wide bool) string {
	parts := []string{w.Brief}
	if when := whenItGoes(w); when != "" {
		parts = append(parts, when)
	}
	if len(w.Trimmed) > 0 {
		parts = append(parts, "trimmed")
	}
	if w.UpstreamGone {
		parts = append(parts, "upstream gone")
	}
	if wide && w.WorkDetail != "" {
		parts = append(parts, w.WorkDetail)
	}
	return strings.Join(parts, "; ")
}

// whenItGoes is "" where the verdict says it all.
func whenItGoes(w document.Worktree) string {
	switch {
	case w.Action == policy.Remove:
		return ""
	case !w.RemovalDue.IsZero():
		return "goes in " + text.FormatDuration(time.Until(w.RemovalDue.Time))
	case w.StaysAs.IsWait():
		return "kept for good"
	case w.StaysAs != w.Reason:
		return "then kept: " + string(w.StaysAs)
	}
	return ""
}
