package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/pass"
	"worktree-care/internal/policy"
)

func (a *app) trim() *command {
	return &command{
		name:    "trim",
		summary: "Take build output now, whatever the waits",
		details: "Dependency folders are stored, and come back with restore; compiler output is deleted. " +
			"A worktree that is in use is left alone.",
		arguments: []argument{worktreeArgument.orMore().orNone()},
		flags:     append([]cli.Flag{allFlag(), dryRunFlag()}, selectionFlags()...),
		examples: []example{
			{"trim fix-login", "take its node_modules, target and the like"},
			{"trim -n --all", "see what every worktree would give"},
			{"trim --older-than 1d", "only those that were not used for a day"},
		},
		run: a.runTrim,
	}
}

func (a *app) runTrim(c *cli.Context) error {
	selection, err := a.selectionOf(c)
	if err != nil {
		return err
	}
	request := pass.TrimRequest{
		Worktrees:  c.Args().Slice(),
		Selection:  selection,
		All:        c.Bool("all"),
		Repository: c.String("repo"),
		DryRun:     c.Bool("dry-run"),
	}
	named := len(request.Worktrees) > 0
	printer := resultPrinter{out: a.out, dryRun: request.DryRun, showKept: true}
	a.observer.onResult = func(r pass.Result) {
		switch {
		case r.Action == policy.Trim:
		case named && !r.HadNothingToTrim(): // the command ends with its refusal
			return
		case !named && r.HadNoOutput():
			return
		}
		printer.result(r)
	}
	response, err := ask(c, a.passes, (*pass.Service).Trim, request)
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		switch {
		case len(response.Results) == 0:
			a.sayNoneSelected(selection, response.Scope)
		case !named:
			printer.total(response.Results)
		}
	})
}
