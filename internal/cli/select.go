package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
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
		&cli.StringFlag{Name: "repo", Usage: "only the repository at `PATH|URL`"},
	)
}

func labelsOf(c *cli.Context) task.Labels {
	label := func(flag string) text.Raw { return text.Raw(strings.TrimSpace(c.String(flag))) }
	return task.Labels{Task: label("task"), Ticket: label("ticket"), Workspace: label("workspace")}
}

// selection picks worktrees by their records.
type selection struct {
	task.Labels
	unmanaged bool
}

func selectionOf(c *cli.Context) (selection, error) {
	for _, flag := range []string{"task", "ticket", "workspace"} {
		if c.IsSet(flag) && strings.TrimSpace(c.String(flag)) == "" {
			return selection{}, usage(c, "--%s is empty", flag)
		}
	}
	return selection{labelsOf(c), c.Bool("unmanaged")}, exclude(c, "unmanaged", "task", "ticket", "workspace")
}

func (s selection) picks(record *task.Managed) bool {
	if record == nil {
		return s.Labels == task.Labels{}
	}
	return !s.unmanaged && record.Matches(s.Labels)
}

// selectScope is scope, or the repositories that --repo names.
func (a *app) selectScope(c *cli.Context) (s scope, err error) {
	if !c.IsSet("repo") {
		return a.scope(c)
	}
	name := c.String("repo")
	s.current, _ = git.LocateCurrent(c.Context) // it need not be sound
	gitDir, err := git.Locate(c.Context, pathname.Real(name))
	if err == nil {
		s.groups = make([]inventory.Group, 1)
		if s.groups[0], err = reclaim.GroupOf(c.Context, gitDir); err != nil || len(s.groups[0].Worktrees) > 0 || !s.groups[0].Repo.Bare() {
			s.current = gitDir
			return s, err
		}
		// A bare repository with no worktrees is more likely meant as the remote of others.
	} else if !errors.Is(err, git.ErrNoRepository) {
		return s, err
	}
	known, _, err := a.engine.Known(c.Context, s.current)
	if known = slices.DeleteFunc(known, func(g inventory.Group) bool { return !g.Repo.HasRemote(name) }); len(known) > 0 {
		s.groups = known
	}
	if s.all = true; err == nil && len(s.groups) == 0 {
		err = fault.Usage("not-found", "--repo %s is no repository, and no known one has it as a remote", name).Next("see which are known: %s", text.Command("list", "--all"))
	}
	return s, err
}

// survey judges the selected worktrees of a scope, and adds the records whose worktree is lost.
func (a *app) survey(ctx context.Context, s scope, wanted selection, mode policy.Mode) ([]reclaim.Item, error) {
	groups := slices.Clone(s.groups)
	var live *scope
	if a.line.command().Name == "list" {
		live = &s
	}
	if wanted != (selection{}) {
		for i, g := range groups {
			records, _, err := task.Store{GitDir: g.Repo.GitDir}.Match(g.Worktrees)
			if err != nil {
				return nil, err
			}
			groups[i].Worktrees = slices.DeleteFunc(slices.Clone(g.Worktrees), func(w git.Worktree) bool { return !wanted.picks(records[w.Admin]) })
		}
	}
	items, err := a.scan(ctx, groups, mode, live)
	return append(items, slices.DeleteFunc(a.engine.Lost(s.groups), func(it reclaim.Item) bool {
		return !it.Record.Inconsistent() || !wanted.picks(it.Record)
	})...), err
}

// surveyNamed judges the named worktrees. Any bad name fails before anything is done.
func (a *app) surveyNamed(ctx context.Context, s scope, names []string, mode policy.Mode) ([]reclaim.Item, error) {
	var targets []target
	for _, name := range names {
		t, err := a.find(ctx, s, name)
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return a.surveyTargets(ctx, mode, targets...)
}

func (a *app) surveyTargets(ctx context.Context, mode policy.Mode, targets ...target) ([]reclaim.Item, error) {
	var groups []inventory.Group
	var lost []reclaim.Item
	for _, t := range targets {
		switch i := slices.IndexFunc(groups, func(g inventory.Group) bool { return g.Repo.GitDir == t.repo.GitDir }); {
		case t.lost != nil:
			lost = append(lost, *t.lost)
		case i < 0:
			groups = append(groups, inventory.Group{Repo: t.repo, Worktrees: []git.Worktree{t.Worktree}})
		case !slices.Contains(groups[i].Worktrees, t.Worktree):
			groups[i].Worktrees = append(groups[i].Worktrees, t.Worktree)
		}
	}
	items, err := a.scan(ctx, groups, mode, nil)
	return append(items, lost...), err
}

// namedItem judges the worktree of the first argument, or the one we are in.
func (a *app) namedItem(c *cli.Context, mode policy.Mode) (reclaim.Item, error) {
	s, err := a.scope(c)
	if err != nil {
		return reclaim.Item{}, err
	}
	t, err := a.findOrHere(c.Context, s, c.Args().First())
	if err != nil {
		return reclaim.Item{}, err
	}
	items, err := a.surveyTargets(c.Context, mode, t)
	if err != nil {
		return reclaim.Item{}, err
	}
	return items[0], nil
}

// managedItem is namedItem for a command that needs a record.
func (a *app) managedItem(c *cli.Context) (reclaim.Item, error) {
	it, err := a.namedItem(c, policy.ByHand)
	if err == nil && it.Record == nil {
		err = fault.Refused("unmanaged", "%s has no record, so there is nothing to %s", text.Tilde(it.Path), c.Command.Name).
			Next("take it under management first: %s", text.Command("new", "--attach", it.Path))
	}
	return it, err
}

// named returns the linked worktree of the first argument, or the one we are in.
func (a *app) named(c *cli.Context) (target, error) {
	s, err := a.scope(c)
	if err != nil {
		return target{}, err
	}
	t, err := a.findOrHere(c.Context, s, c.Args().First())
	switch {
	case err != nil || t.lost == nil:
		return t, err
	case t.lost.Record.Inconsistent():
		return t, t.lost.Record.Unusable()
	}
	return t, fault.Refused("shared", "%s only shares the checkout %s", t.lost.Record.ID, text.Tilde(t.Path)).Next("use git itself there")
}
