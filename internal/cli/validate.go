package cli

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fileio"
	"worktree-care/internal/ui"
)

func (a *app) validate() *cli.Command {
	return &cli.Command{
		Name: "validate", ArgsUsage: "[WORKTREE] " + takesTail, Usage: "Check a worktree's commits, and store the evidence",
		Description: "With no command it runs `git diff --check` against the base. The evidence is void once the candidate changes.",
		UsageText: `validate fix-login -- make test # run one command there
			validate fix-login --commands-json '[["go","vet","./..."],["go","test","./..."]]' # or several`,
		Flags:  reviewFlags(&cli.StringFlag{Name: "commands-json", Usage: "a `JSON` list of commands, each a list of arguments; no shell is used"}),
		Action: a.acting(arity{0, 1}, a.runValidate),
	}
}

func (a *app) validations(c *cli.Context) (commands [][]string, err error) {
	switch {
	case c.IsSet("commands-json") && len(a.line.tail) > 0:
		return nil, usage(c, "give either --commands-json or a command after --")
	case len(a.line.tail) > 0:
		return [][]string{a.line.tail}, nil
	case !c.IsSet("commands-json"):
		return nil, nil
	}
	err = json.Unmarshal(fileio.DecodeText([]byte(c.String("commands-json"))), &commands)
	if err != nil || len(commands) == 0 || slices.ContainsFunc(commands, func(args []string) bool { return len(args) == 0 || args[0] == "" }) {
		return nil, usage(c, `--commands-json must be a list of argument lists, such as '[["go","test","./..."]]'`)
	}
	return commands, nil
}

func (a *app) runValidate(c *cli.Context) error {
	commands, err := a.validations(c)
	if err != nil {
		return err
	}
	s, err := a.subject(c)
	if err != nil {
		return err
	}
	plan, problem := s.Validate(c.Context, commands, func(args []string) (int, error) {
		guest := a.guest(s.Path)
		guest.Args = args
		return guest.Run()
	})
	if plan == nil {
		return problem
	}
	document := planOf(plan)
	document.outcome = outcomeOf(problem)
	return cmp.Or(a.report(document, func() {
		if problem == nil {
			a.out.Line(ui.Green, "The validation of %s passed.", plan.Candidate.Short())
			if len(commands) == 0 {
				a.out.Say(ui.Plain, "That was only `git diff --check`. To run tests, give their command after --.")
			}
			a.sayNext(plan)
		}
	}), problem)
}
