package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/git"
	"worktree-care/internal/review"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) compare() *cli.Command {
	return &cli.Command{
		Name: "compare", ArgsUsage: "[WORKTREE]", Usage: "Show exactly what a worktree would bring into its target branch",
		Description: "It ends with the command to run next. Nothing is changed.",
		UsageText:   `compare fix-login # commits, files, drift and conflicts`,
		Flags:       reviewFlags(),
		Action: a.looking(arity{0, 1}, func(c *cli.Context) error {
			s, err := a.subject(c)
			if err != nil {
				return err
			}
			plan, err := s.Compare(c.Context)
			if err != nil {
				return err
			}
			return a.report(planOf(plan), func() {
				drawPlan(a.out, plan)
				a.sayNext(plan)
			})
		}),
	}
}

func reviewFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		allFlag(),
		&cli.StringFlag{Name: "target", Usage: "the `BRANCH` that the work goes into; the default is the record's, or the main worktree's"},
	}, more...)
}

func (a *app) subject(c *cli.Context) (review.Subject, error) {
	t, err := a.named(c)
	return review.Subject{Dirs: a.engine.Dirs, Repo: t.repo, Worktree: t.Worktree, Target: c.String("target")}, err
}

type commitJSON struct {
	ID      git.OID  `json:"id"`
	Subject text.Raw `json:"subject"`
}

type planJSON struct {
	Path           text.Raw     `json:"path"`
	Base           git.OID      `json:"base"`
	Candidate      git.OID      `json:"candidate"`
	Target         text.Raw     `json:"target"`
	TargetRevision git.OID      `json:"target_revision"`
	Commits        []commitJSON `json:"commits"`
	Files          []text.Raw   `json:"files"`
	Dirty          bool         `json:"dirty"`
	Drift          bool         `json:"drift"`
	Conflicts      []text.Raw   `json:"conflicts"`
	Fingerprint    string       `json:"patch_fingerprint"`
	Validated      bool         `json:"validated"`
	SHA256         string       `json:"plan_sha256"`
	Next           *text.Raw    `json:"next"`
	outcome
}

func planOf(p *review.Plan) planJSON {
	return planJSON{
		Path: text.Raw(p.Path), Base: p.Base, Candidate: p.Candidate, Target: text.Raw(p.Target), TargetRevision: p.TargetRevision,
		Commits: mapped(p.Commits, func(c git.Commit) commitJSON { return commitJSON{c.ID, text.Raw(c.Subject)} }),
		Files:   mapped(p.Changes, func(c git.FileChange) text.Raw { return text.Raw(c.Path) }),
		Dirty:   p.Dirty(), Drift: p.Drift(), Conflicts: text.Raws(p.Conflicts),
		Fingerprint: p.Fingerprint, Validated: p.Validated, SHA256: p.SHA256, Next: text.OrNil(p.Next()),
	}
}

func drawPlan(out *ui.Output, p *review.Plan) {
	yes := map[bool]string{true: "yes", false: "no"}
	var f ui.Fields
	f.Add("Candidate", fmt.Sprintf("%s at %s, in %s", cmp.Or(p.Head.Branch, "HEAD"), p.Candidate.Short(), text.Tilde(p.Path)))
	f.Add("Target", p.Target+" at "+p.TargetRevision.Short())
	f.Add("Base", p.Base.Short())
	if p.Record != nil {
		f.Add("Record", describeRecord(p.Record))
	}
	f.Add("Commits", orNone(mapped(p.Commits, func(c git.Commit) string { return c.ID.Short() + " " + c.Subject }))...)
	f.Add("Files", orNone(mapped(p.Changes, func(c git.FileChange) string { return string(c.Status) + " " + c.Path }))...)
	if f.Add("Dirty", yes[p.Dirty()]); p.Dirty() {
		f.Add("", p.LocalPaths...)
	}
	f.Add("Drift", yes[p.Drift()])
	f.Add("Conflicts", orNone(p.Conflicts)...)
	switch {
	case p.Validated:
		f.Add("Validated", append([]string{"yes, by:"}, p.Evidence.Checks()...)...)
	case p.Evidence != nil && !p.Evidence.Passed && p.Evidence.Candidate == p.Candidate:
		f.Add("Validated", append([]string{"no, this failed:"}, p.Evidence.Checks()...)...)
	default:
		f.Add("Validated", "no")
	}
	f.Add("Fingerprint", p.Fingerprint)
	f.Add("Plan", p.SHA256)
	out.Fields(f)
}

func orNone(list []string) []string {
	if len(list) == 0 {
		return []string{"none"}
	}
	return list
}

func (a *app) sayNext(p *review.Plan) {
	a.out.Blank()
	if next := p.Next(); next != "" {
		a.out.Line(ui.Bold, "Next: %s", next)
	} else {
		a.out.Line(ui.Plain, "There is nothing to integrate.")
	}
}
