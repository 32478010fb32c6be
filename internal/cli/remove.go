package cli

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
)

func (a *app) remove() *cli.Command {
	return &cli.Command{
		Name: "remove", Aliases: []string{"rm"}, ArgsUsage: "[WORKTREE...]", Usage: "Archive and remove worktrees now, whatever the waits",
		Description: "One that is in use, or that no archive can hold, is refused even with --force.",
		UsageText: `remove fix-login # remove a worktree whose work is merged or pushed
			remove --force ../spike # archive its local work too
			remove --task 42 # every worktree of that task`,
		Flags: append([]cli.Flag{
			allFlag(), dryRunFlag(), forceFlag("also archive and remove local work, attached worktrees, and data over the archive limit"),
		}, selectionFlags()...),
		Action: a.acting(arity{0, many}, a.runRemove),
	}
}

func (a *app) runRemove(c *cli.Context) error {
	s, err := a.selectScope(c)
	if err != nil {
		return err
	}
	pass := reclaim.Pass{Mode: policy.ByHand, DryRun: c.Bool("dry-run")}
	if c.Bool("force") {
		pass.Mode = policy.Forced
	}
	items, err := a.toRemove(c, s, pass.Mode)
	if err != nil {
		return err
	}
	r := a.newReporter(s, pass.DryRun)
	results, err := a.runPass(c.Context, pass, items, func(result reclaim.Result) {
		if result.Verdict.Action != policy.Keep { // the others are errors
			r.result(result, false)
		}
	})
	if err != nil && len(results) == 0 {
		return err
	}
	problem := cmp.Or(err, a.lastOf(refusals(results)))
	return cmp.Or(a.report(r.document(results, nil, problem), func() {}), problem)
}

// toRemove judges the worktrees that are named or selected.
func (a *app) toRemove(c *cli.Context, s scope, mode policy.Mode) ([]reclaim.Item, error) {
	wanted, err := selectionOf(c)
	switch selecting := wanted != (selection{}); {
	case err != nil:
		return nil, err
	case selecting == (c.NArg() > 0):
		return nil, usage(c, "remove needs either WORKTREE... or one of --task, --ticket, --workspace and --unmanaged")
	case !selecting:
		return a.surveyNamed(c.Context, s, c.Args().Slice(), mode)
	case wanted.unmanaged && (len(s.groups) != 1 || (s.all && !c.IsSet("repo"))):
		return nil, fault.Usage("usage", "remove --unmanaged works on one repository at a time").Next("run it inside one, or name it with --repo PATH")
	case wanted.unmanaged && mode != policy.Forced:
		return nil, fault.Refused("needs-force", "remove --unmanaged takes worktrees that were made by other means").
			Next("see them with `%s`, then add --force", text.Command("list", "--unmanaged"))
	}
	items, err := a.survey(c.Context, s, wanted, mode)
	var workspaces []string
	for _, it := range items {
		if it.Record != nil && !slices.Contains(workspaces, string(it.Record.Workspace)) {
			workspaces = append(workspaces, string(it.Record.Workspace))
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(items) == 0:
		return nil, fault.Usage(archive.NotFound, "no worktree matches that selection").Next("see what there is: %s", text.Command("list", "--all"))
	case len(workspaces) > 1 && wanted.Workspace == "":
		return nil, fault.Refused("spans-workspaces", "that selection spans %d workspaces", len(workspaces)).
			Naming(mapped(workspaces, func(name string) string { return cmp.Or(name, "(none)") })).Next("name one with --workspace")
	}
	return items, nil
}

// refusals has an error for each worktree that stays. Exit code 3 says that nothing changed,
// so beside a removal or a failure, a refusal is a failure too.
func refusals(results []reclaim.Result) (problems []error) {
	changed := slices.ContainsFunc(results, func(r reclaim.Result) bool {
		return r.Archive != nil || r.Freed > 0 || r.Verdict.Action == policy.Remove
	})
	for _, r := range results {
		if r.Verdict.Action != policy.Remove && r.Failure == nil {
			if r.Record != nil && r.Verdict.Reason == policy.Locked {
				r.Verdict.Next += "; or only keep a copy: " + text.Command("archive", r.Record.ID)
			}
			refusal := reclaim.Refusal("remove", r.Path, r.Verdict.Reason, r.Verdict.Finding)
			if problems = append(problems, refusal); changed {
				refusal.Kind = fault.KindFailed
			}
		}
	}
	return append(problems, failures(results)...)
}
