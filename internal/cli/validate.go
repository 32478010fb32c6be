package cli

import (
	"encoding/json"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/ui"
)

func (a *app) validate() *command {
	return &command{
		name:    "validate",
		summary: "Check a worktree's commits, and store the evidence",
		details: "With no command it runs `git diff --check` against the base. " +
			"The evidence is void once the candidate changes.",
		arguments: []argument{worktreeArgument.orNone()},
		takesTail: true,
		flags: reviewFlags(&cli.StringFlag{
			Name:  "commands-json",
			Usage: "a `JSON` list of commands, each a list of arguments; no shell is used",
		}),
		examples: []example{
			{"validate fix-login -- make test", "run one command there"},
			{`validate fix-login --commands-json '[["go","vet","./..."],["go","test","./..."]]'`, "or several"},
		},
		run: a.runValidate,
	}
}

func (a *app) runValidate(c *cli.Context) error {
	commands, err := a.validationCommands(c)
	if err != nil {
		return err
	}
	request := managed.ValidateRequest{ReviewRequest: reviewRequest(c), Commands: commands, Stdout: a.userCommand().Stdout}
	plan, err := ask(c, a.tasks, (*managed.Service).Validate, request)
	if err != nil {
		return err
	}
	return a.reportOutcome(plan, plan.Outcome, func() {
		if plan.Error != nil {
			return
		}
		a.out.Line(ui.Green, "The validation of %s passed.", plan.Candidate.Short())
		if len(commands) == 0 {
			a.out.Say(ui.Plain, "That was only `git diff --check`. To run tests, give their command after --.")
		}
		for _, check := range plan.FailedChecks {
			a.out.Line(ui.Yellow, "But this failed on the same commit, and has not passed since: %s", check)
		}
		a.sayNext(plan)
	})
}

func (a *app) validationCommands(c *cli.Context) ([][]string, error) {
	switch {
	case c.IsSet("commands-json") && len(a.line.tail) > 0:
		return nil, a.usage("give either --commands-json or a command after --")
	case len(a.line.tail) > 0:
		return [][]string{a.line.tail}, nil
	case !c.IsSet("commands-json"):
		return nil, nil
	}
	var commands [][]string
	err := json.Unmarshal([]byte(c.String("commands-json")), &commands)
	isEmpty := func(args []string) bool { return len(args) == 0 || args[0] == "" }
	if err != nil || len(commands) == 0 || slices.ContainsFunc(commands, isEmpty) {
		return nil, a.usage(`--commands-json must be a list of argument lists, such as '[["go","test","./..."]]'`)
	}
	return commands, nil
}
