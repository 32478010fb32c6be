package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) status() *cli.Command {
	return &cli.Command{
		Name: "status", Aliases: []string{"why"}, ArgsUsage: "[WORKTREE]",
		Usage:       "Show one worktree's facts, the rule that decided, and what would change it",
		Description: "WORKTREE is a path, a branch, a folder name or a managed id; the default is the one you are in.",
		UsageText:   `why fix-login # why this one stays or goes`,
		Flags:       []cli.Flag{allFlag(), pressureFlag()},
		Action: a.looking(arity{0, 1}, func(c *cli.Context) error {
			it, err := a.namedItem(c, policy.Pass)
			if err != nil {
				return err
			}
			return a.report(worktreeOf(it), func() { a.drawStatus(it) })
		}),
	}
}

func (a *app) drawStatus(it reclaim.Item) {
	w := worktreeOf(it)
	var f ui.Fields
	f.Add("Worktree", text.Tilde(it.Path))
	f.Add("Repository", text.Tilde(it.Repo.Path))
	if it.Head.Commit != "" {
		f.Add("Branch", cmp.Or(it.Head.Branch, "none (detached)")+" at "+it.Head.Commit.Short())
	}
	if it.Record != nil {
		f.Add("Record", describeRecord(it.Record))
		f.Add("Conflicts", text.Strings(it.Record.Conflicts)...)
	}
	if it.Facts.Work != "" {
		f.Add("Work", string(it.Facts.Work)+": "+it.Facts.WorkDetail)
		f.Add("", it.LocalPaths...)
		f.Add("Bases", cmp.Or(strings.Join(mapped(it.Branches.Bases, func(b inventory.Base) string { return b.Name }), ", "), "none"))
	}
	if last := it.Facts.LastActivity; !last.IsZero() {
		f.Add("Last used", fmt.Sprintf("%s, %s ago (%s)", when(last), text.FormatDuration(time.Since(last)), it.ActivitySource))
	}
	f.Add("Size", fmt.Sprintf("%s, of which %s is build output and %s other data that git does not track",
		text.Size(it.Bytes.Total), text.Size(it.Bytes.BuildOutput), text.Size(it.Bytes.Data)))
	biggest := slices.SortedFunc(slices.Values(it.BuildFolders), func(a, b inventory.BuildFolder) int { return cmp.Compare(b.Bytes, a.Bytes) })
	f.Add("Build output", mapped(biggest[:min(len(biggest), 10)], func(b inventory.BuildFolder) string { return b.Path + " (" + text.Size(b.Bytes) + ")" })...)
	f.Add("Sparse", strings.Join(it.SparsePatterns, " "))
	f.Add("Submodules", text.Strings(w.Submodules)...)
	if it.Disk.Mount != "" {
		f.Add("Disk", fmt.Sprintf("%s is %.0f%% full: %s pressure", it.Disk.Mount, it.Disk.UsedPercent, it.Pressure))
	}
	f.Add("Verdict", fmt.Sprintf("%s, by the rule %q: %s", it.Verdict.Action, it.Verdict.Reason, it.Verdict.Detail))
	if finding, guarded := it.Facts.Findings[it.Verdict.Reason]; guarded {
		f.Add("", finding.Items...)
	}
	if !it.Verdict.Due.IsZero() {
		f.Add("Until", when(it.Verdict.Due))
	}
	for _, reason := range slices.Sorted(maps.Keys(it.Facts.Findings)) {
		if reason != it.Verdict.Reason {
			f.Add("Also", string(reason)+": "+it.Facts.Findings[reason].Detail)
		}
	}
	a.out.Fields(f)
	a.out.Blank()
	if it.Verdict.Action == policy.Remove {
		a.out.Line(ui.Plain, "To keep it: git worktree lock %s", text.ShellQuote(it.Path))
	} else {
		a.out.Line(ui.Plain, "To change that: %s", it.Verdict.Next)
	}
}
