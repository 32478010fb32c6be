package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/config"
	"worktree-care/internal/plan"
	"worktree-care/internal/scope"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func labelFlags(verb string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "task", Usage: verb + " the task `TASK`"},
		&cli.StringFlag{Name: "ticket", Usage: verb + " the tracker's ticket `TICKET`"},
		&cli.StringFlag{Name: "workspace", Usage: verb + " the workspace `NAME`"},
	}
}

func selectionFlags() []cli.Flag {
	return append(labelFlags("only worktrees of"),
		&cli.BoolFlag{Name: "unmanaged", Aliases: []string{"untracked"}, Usage: "only worktrees that have no record"},
		&cli.BoolFlag{Name: "merged", Usage: "only clean worktrees whose own commits are all in a base"},
		&cli.StringFlag{Name: "older-than", Usage: "only worktrees that were not used for `DURATION`, such as 7d"},
		&cli.StringFlag{Name: "repo", Usage: "only the repository at `PATH|URL`"},
	)
}

func labelsOf(c *cli.Context) task.Labels {
	label := func(flag string) text.Raw { return text.Raw(strings.TrimSpace(c.String(flag))) }
	return task.Labels{Task: label("task"), Ticket: label("ticket"), Workspace: label("workspace")}
}

func (a *app) selectionOf(c *cli.Context) (plan.Selection, error) {
	for _, flag := range []string{"task", "ticket", "workspace"} {
		if c.IsSet(flag) && strings.TrimSpace(c.String(flag)) == "" {
			return plan.Selection{}, a.usage("--%s is empty", flag)
		}
	}
	selection := plan.Selection{Labels: labelsOf(c), Unmanaged: c.Bool("unmanaged"), Merged: c.Bool("merged")}
	if c.IsSet("older-than") {
		age, err := config.ParseAge(c.String("older-than"))
		if err != nil {
			return selection, a.usage("--older-than cannot be %q: %w", c.String("older-than"), err)
		}
		selection.OlderThan = &age
	}
	return selection, a.exclude(c, "unmanaged", "task", "ticket", "workspace")
}

// sayNoneSelected is for a command that came to no worktree.
func (a *app) sayNoneSelected(selection plan.Selection, scope scope.Summary) {
	if selection.Narrows() {
		a.out.Say(ui.Plain, "No worktree matches; `%s` shows them all.", text.Command("list"))
	} else {
		a.sayEmpty(scope)
	}
}
