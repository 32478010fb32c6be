package cli

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
)

func (a *app) remove() *cli.Command {
	return &cli.Command{
		Name: "remove", Aliases: []string{"rm"}, ArgsUsage: "WORKTREE...", Usage: "Archive and remove worktrees now, whatever the waits",
		Description: "One that is in use, or that no archive can hold, is refused even with --force.",
		UsageText: `remove fix-login # remove a worktree whose work is merged or pushed
			remove --force ../spike # archive its local work too`,
		Flags:  []cli.Flag{allFlag(), dryRunFlag(), forceFlag("also archive and remove local work, and data over the archive limit")},
		Action: a.acting(arity{1, many}, a.runRemove),
	}
}

func (a *app) runRemove(c *cli.Context) error {
	s, err := a.scope(c)
	if err != nil {
		return err
	}
	groups, err := a.narrow(c.Context, s, c.Args().Slice())
	if err != nil {
		return err
	}
	pass := reclaim.Pass{Mode: policy.ByHand, DryRun: c.Bool("dry-run")}
	if c.Bool("force") {
		pass.Mode = policy.Forced
	}
	items, err := a.engine.Survey(c.Context, groups, pass.Mode, nil)
	if err != nil {
		return err
	}
	r := a.newReporter(s, pass.DryRun)
	pass.Done = func(result reclaim.Result) {
		if result.Verdict.Action != policy.Keep { // the others are errors
			r.result(result, false)
		}
	}
	results, err := a.engine.Run(c.Context, pass, items)
	if err != nil && len(results) == 0 {
		return err
	}
	problem := cmp.Or(err, a.lastOf(refusals(results)))
	return cmp.Or(a.report(r.document(results, nil, problem), func() {}), problem)
}

// refusals has an error for each worktree that stays. Exit code 3 says that nothing changed,
// so beside a removal or a failure, a refusal is a failure too.
func refusals(results []reclaim.Result) (problems []error) {
	changed := slices.ContainsFunc(results, func(r reclaim.Result) bool { return r.Archive != nil || r.Freed > 0 })
	for _, r := range results {
		if r.Verdict.Action != policy.Remove && r.Failure == nil {
			refusal := reclaim.Refusal("remove", r.Path, r.Verdict.Reason, r.Verdict.Finding)
			if problems = append(problems, refusal); changed {
				refusal.Kind = fault.KindFailed
			}
		}
	}
	return append(problems, failures(results)...)
}
