package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/report"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) status() *command {
	return &command{
		name:      "status",
		aliases:   []string{"why"},
		summary:   "Show one worktree's facts, the rule that decided, and what would change it",
		details:   "WORKTREE is a path, a branch, a folder name or a managed id; the default is the one you are in.",
		arguments: []argument{worktreeArgument.orNone()},
		flags:     []cli.Flag{allFlag(), pressureFlag()},
		examples:  []example{{"why fix-login", "why this one stays or goes"}},
		run:       a.runStatus,
	}
}

func (a *app) runStatus(c *cli.Context) error {
	response, err := ask(c, a.reports, (*report.Service).Status, named(c))
	if err != nil {
		return err
	}
	return a.report(response, func() { a.drawStatus(response) })
}

func (a *app) drawStatus(w *report.StatusResponse) {
	var f ui.Fields
	addWork(&f, w)
	addSpace(&f, w)
	f.Add("Verdict", fmt.Sprintf("%s, by the rule %q: %s", w.Action, w.Reason, w.Detail))
	f.Add("", w.Items...)
	if !w.Due.IsZero() {
		f.Add("Until", localTime(w.Due.Time))
	}
	if w.Action != policy.Remove && !w.RemovalDue.IsZero() {
		f.Add("Goes", localTime(w.RemovalDue.Time)+", if nothing changes")
	}
	for _, finding := range w.OtherFindings {
		f.Add("Also", string(finding.Reason)+": "+finding.Detail)
	}
	a.out.Fields(f)
	a.out.Blank()
	if w.Action == policy.Remove {
		a.out.Line(ui.Plain, "To keep it: git worktree lock %s", text.ShellQuote(string(w.Path)))
	} else {
		a.out.Line(ui.Plain, "To change that: %s", orEmpty(w.Hint))
	}
}

func addWork(f *ui.Fields, w *report.StatusResponse) {
	f.Add("Worktree", tilde(w.Path))
	f.Add("Repository", tilde(w.Repository))
	if w.Head != nil {
		f.Add("Branch", describeCheckout(w.Checkout.Branch, w.Checkout.Commit))
	}
	if w.UpstreamGone {
		f.Add("Upstream", "gone from its remote")
	}
	if w.Record != nil {
		f.Add("Record", describeRecord(w.Record))
		f.Add("Conflicts", text.Strings(w.Record.Conflicts)...)
	}
	if w.Work != nil {
		f.Add("Work", string(*w.Work)+": "+w.WorkDetail)
		f.Add("", w.LocalPaths...)
		f.Add("Bases", strings.Join(orNone(w.Bases), ", "))
	}
	if last := w.LastActivity.Time; !last.IsZero() {
		f.Add(
			"Last used",
			fmt.Sprintf("%s, %s ago (%s)", localTime(last), text.FormatDuration(time.Since(last)), w.ActivitySource),
		)
	}
}

func addSpace(f *ui.Fields, w *report.StatusResponse) {
	f.Add("Size", fmt.Sprintf("%s, of which %s is build output and %s other data that git does not track",
		text.Size(w.Bytes.Total), text.Size(w.Bytes.BuildOutput), text.Size(w.Bytes.Data)))
	if why := whyLessIsFreed(w.Bytes); why != "" {
		f.Add("Frees", text.Size(w.Bytes.Reclaimable)+", since "+why)
	}
	const most = 10
	f.Add("Build output", lists.Map(w.BuildFolders[:min(len(w.BuildFolders), most)], describeBuildFolder)...)
	if len(w.Trimmed) > 0 {
		f.Add("Lacks", someFolders(text.Strings(w.Trimmed))+" (trimmed)")
	}
	f.Add("Sparse", strings.Join(text.Strings(w.SparsePatterns), " "))
	f.Add("Submodules", text.Strings(w.Submodules)...)
	if w.Disk.Mount != "" {
		f.Add("Disk", fmt.Sprintf("%s is %s: %s pressure", w.Disk.Mount, w.Disk.Fullness(), w.Pressure))
	}
}

func describeBuildFolder(b inventory.BuildFolder) string {
	return b.Path + " (" + text.Size(b.Bytes) + ")"
}
