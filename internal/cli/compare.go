package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/git"
	"worktree-care/internal/lists"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) compare() *command {
	return &command{
		name:      "compare",
		summary:   "Show exactly what a worktree would bring into its target branch",
		details:   "It ends with the command to run next. Nothing is changed.",
		arguments: []argument{worktreeArgument.orNone()},
		flags:     reviewFlags(&cli.BoolFlag{Name: "patch", Aliases: []string{"p"}, Usage: "add the diff"}),
		examples:  []example{{"compare fix-login", "commits, files, drift and conflicts"}},
		run:       a.runCompare,
	}
}

func reviewFlags(more ...cli.Flag) []cli.Flag {
	const usage = "the `BRANCH` that the work goes into; the default is the record's, or the main worktree's"
	return append([]cli.Flag{allFlag(), &cli.StringFlag{Name: "target", Usage: usage}}, more...)
}

func reviewRequest(c *cli.Context) managed.ReviewRequest {
	return managed.ReviewRequest{Named: named(c), Target: c.String("target")}
}

func (a *app) runCompare(c *cli.Context) error {
	request := managed.CompareRequest{ReviewRequest: reviewRequest(c), Patch: c.Bool("patch")}
	plan, err := ask(c, a.tasks, (*managed.Service).Compare, request)
	if err != nil {
		return err
	}
	return a.report(plan, func() {
		drawPlan(a.out, plan)
		a.sayPatch(plan.Patch)
		a.sayNext(plan)
	})
}

func drawPlan(out *ui.Output, plan *managed.Plan) {
	commits := lists.Map(plan.Commits, func(c managed.Commit) string { return c.ID.Short() + " " + string(c.Subject) })
	files := lists.Map(plan.Changes, func(c git.FileChange) string { return string(c.Status) + " " + c.Path })

	var f ui.Fields
	f.Add(
		"Candidate",
		fmt.Sprintf("%s at %s, in %s", cmp.Or(plan.Branch, "HEAD"), plan.Candidate.Short(), tilde(plan.Path)),
	)
	f.Add("Target", string(plan.Target)+" at "+plan.TargetRevision.Short())
	f.Add("Base", plan.Base.Short())
	if plan.Record != nil {
		f.Add("Record", describeRecord(plan.Record))
	}
	f.Add("Commits", orNone(commits)...)
	f.Add("Files", orNone(files)...)
	f.Add("Dirty", yesOrNo(plan.Dirty))
	if plan.Dirty {
		f.Add("", plan.LocalPaths...)
	}
	f.Add("Drift", yesOrNo(plan.Drift))
	f.Add("Conflicts", orNone(text.Strings(plan.Conflicts))...)
	failed := text.Strings(plan.FailedChecks)
	switch {
	case plan.Validated:
		f.Add("Validated", append([]string{"yes, by:"}, plan.PassedChecks...)...)
		f.Add("Failed", failed...)
	case len(failed) > 0:
		f.Add("Validated", append([]string{"no, this failed:"}, failed...)...)
	default:
		f.Add("Validated", "no")
	}
	f.Add("Fingerprint", managed.ShortDigest(plan.Fingerprint))
	f.Add("Plan", managed.ShortDigest(plan.SHA256))
	out.Fields(f)
	sayNotes(out, plan.Notes)
}

func (a *app) sayNext(plan *managed.Plan) {
	a.out.Blank()
	if plan.Next == nil {
		a.out.Line(ui.Plain, "There is nothing to integrate.")
	} else {
		a.out.Line(ui.Bold, "Next: %s", *plan.Next)
	}
}
