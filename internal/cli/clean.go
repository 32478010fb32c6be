package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/proc"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) clean() *cli.Command {
	return &cli.Command{
		Name: "clean", ArgsUsage: "[WORKTREE...]", Usage: "Run one pass by the policy",
		Description: "It deletes build output, archives and removes idle worktrees, and expires old archives.",
		UsageText: `clean -n # see what would happen
			clean -i # choose for yourself
			clean --all --trim-only # delete only build output, everywhere
			clean --free 20g --pressure critical # use the shortest waits, and stop after 20 GiB`,
		Flags: []cli.Flag{
			allFlag(), dryRunFlag(), pressureFlag(),
			&cli.BoolFlag{Name: "interactive", Aliases: []string{"i"}, Usage: "pick from a list in which the policy's choices are ticked"},
			&cli.BoolFlag{Name: "trim-only", Usage: "delete build output, and remove no worktree or archive"},
			&cli.StringFlag{Name: "free", Usage: "stop once `SIZE` is freed, such as 500m or 20g"},
			&cli.BoolFlag{Name: "auto", Usage: "do as the hooks do: a pass at low priority over each known repository that is due"},
			&cli.StringFlag{Name: "trigger", Usage: "with --auto, detach from the caller and log the pass as asked for by `NAME`"},
		},
		Action: func(c *cli.Context) error {
			if c.Bool("auto") {
				return a.runAuto(c)
			}
			return a.acting(arity{0, many}, a.runClean)(c)
		},
	}
}

// runAuto does not settle interrupted work first, as other commands do: most runs end at "not due".
func (a *app) runAuto(c *cli.Context) error {
	if c.IsSet("trigger") {
		proc.Detach()
	}
	proc.Yield()
	if err := errors.Join(a.prepare(c, arity{}), exclude(c, "auto", "free", "trim-only", "interactive"), os.Setenv("WORKTREE_CARE_PASS", "1")); err != nil {
		return err
	}
	if err := setup.PreferInstalledGit(a.engine.Dirs); err != nil {
		return err
	}
	a.engine.Trigger, a.engine.Cwd = cmp.Or(c.String("trigger"), "auto"), pathname.Real(".")
	current, _ := git.LocateCurrent(c.Context) // a bad config is reported by the pass
	report, err := a.engine.Auto(c.Context, current, reclaim.Pass{DryRun: c.Bool("dry-run")})
	if err != nil {
		return err
	}
	r, problem := a.newReporter(scope{}, c.Bool("dry-run")), a.lastOf(append(report.Problems, failures(report.Results)...))
	return cmp.Or(a.report(r.document(report.Results, report.Expired, problem), func() {
		if report.Skipped != "" {
			a.out.Say(ui.Plain, "Nothing was done: %s.", report.Skipped)
			return
		}
		r.expired(report.Expired)
		for _, result := range report.Results {
			r.result(result, false)
		}
		r.summary(report.Results)
	}), problem)
}

// exclude refuses the other flags beside the first.
func exclude(c *cli.Context, flag string, others ...string) error {
	given := func(name string) bool {
		on, isSwitch := c.Value(name).(bool)
		return c.IsSet(name) && (on || !isSwitch)
	}
	if i := slices.IndexFunc(others, given); i >= 0 && given(flag) {
		return usage(c, "--%s cannot be used with --%s", flag, others[i])
	}
	return nil
}

func (a *app) runClean(c *cli.Context) (err error) {
	if c.IsSet("trigger") {
		return usage(c, "--trigger needs --auto")
	}
	pass := reclaim.Pass{DryRun: c.Bool("dry-run")}
	if c.Bool("trim-only") {
		pass.Mode = policy.TrimOnly
	}
	if c.Bool("interactive") && !ui.CanAsk(a.errs) {
		return fault.Usage("usage", "clean --interactive needs a terminal").Next("see the plan with `%s`, or name the worktrees", text.Command("clean", "-n"))
	}
	if c.IsSet("free") {
		if pass.Free, err = config.ParseSize(c.String("free")); err != nil || pass.Free == 0 {
			return usage(c, "--free cannot be %q: write a size such as 500m or 20g", c.String("free"))
		}
	}
	s, err := a.scope(c)
	if err != nil {
		return err
	}
	var items []reclaim.Item
	if c.NArg() > 0 {
		items, err = a.surveyNamed(c.Context, s, c.Args().Slice(), pass.Mode)
	} else {
		items, err = a.survey(c.Context, s, selection{}, pass.Mode)
	}
	if err != nil {
		return err
	}
	if c.Bool("interactive") && len(items) > 0 {
		if items, err = a.pick(c.Context, s, items, pass.Mode); items == nil {
			return cmp.Or(err, a.report(resultsJSON{Results: []resultJSON{}, Expired: []string{}}, func() { a.out.Line(ui.Plain, "Nothing was changed.") }))
		}
	}
	var expired []archive.Dated
	if c.NArg() == 0 && pass.Mode == policy.Pass && !c.Bool("interactive") {
		if expired = reclaim.Expired(s.dated(c.Context, a.catalog(c.Context, s))); !pass.DryRun {
			expired = a.engine.Expire(c.Context, expired)
		}
	}
	r := a.newReporter(s, pass.DryRun)
	r.expired(expired)
	results, err := a.runPass(c.Context, pass, items, func(result reclaim.Result) { r.result(result, c.NArg() > 0) })
	if err != nil && len(results) == 0 {
		return err
	}
	problem := cmp.Or(err, a.lastOf(append(s.problems, failures(results)...)))
	return cmp.Or(a.report(r.document(results, expired, problem), func() {
		if len(items) == 0 {
			a.sayEmpty(s)
			return
		}
		if freed := r.summary(results); freed < pass.Free {
			a.out.Say(ui.Yellow, "That is %s short of %s. `%s` shows what a higher --pressure would free.", text.Size(pass.Free-freed), text.Size(pass.Free), text.Command("du"))
		}
	}), problem)
}
