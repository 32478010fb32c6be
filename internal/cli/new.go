package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/managed"
	"worktree-care/internal/task"
)

func (a *app) create() *command {
	return &command{
		name:    "new",
		summary: "Make a managed worktree, and print its path or run CMD there",
		details: "NAME is its branch and folder, or with --checkout only its folder. " +
			"CMD runs under an exclusive lease, with a private " +
			"$WORKTREE_CARE_SCRATCH folder, in the worktree of that name if there is one already. " +
			"The worktree stays when CMD ends.",
		arguments: []argument{{name: "NAME", optional: true}},
		takesTail: true,
		flags: append([]cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "start from the committed `REVISION`; the default is HEAD"},
			&cli.StringFlag{Name: "checkout", Usage: "work on a `BRANCH` that exists, here or on a remote"},
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` that the work is for; the default is the current one"},
			&cli.StringFlag{Name: "mode", Usage: "`MODE` is isolated (the default), read-only or shared"},
			&cli.BoolFlag{Name: "allow-shared", Usage: "let --mode shared use the current checkout"},
			&cli.StringFlag{Name: "attach", Usage: "take the existing worktree at `PATH` under management"},
			warmFlag(),
			&cli.StringSliceFlag{
				Name:      "root",
				KeepSpace: true,
				Usage:     "record a related repository as `NAME=PATH`; may be repeated",
			},
		}, labelFlags("label it with")...),
		examples: []example{
			{"new fix-login --task 42 -- claude", "give an agent a worktree of its own"},
			{"new --checkout fix-login", "go on with a branch that was pushed"},
			{"new --mode read-only --base v2.1", "one to look at"},
			{"new --attach ../old-work --task 7", "manage one that is there"},
		},
		run: a.runNew,
	}
}

func (a *app) runNew(c *cli.Context) error {
	mode, err := choice(a, c, "mode", task.Modes)
	if err != nil {
		return err
	}
	response, err := ask(c, a.tasks, (*managed.Service).NewWorktree, managed.NewRequest{
		Name:        c.Args().First(),
		Base:        c.String("base"),
		Target:      c.String("target"),
		Checkout:    c.String("checkout"),
		Mode:        mode,
		AllowShared: c.Bool("allow-shared"),
		Attach:      c.String("attach"),
		Labels:      labelsOf(c),
		Roots:       c.StringSlice("root"),
		Warm:        warmChoice(c),
		Command:     a.userCommand(),
	})
	if err != nil {
		return err
	}
	return a.reportPath(response, response.Path, response.CommandResult)
}
