package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// scope is the repositories that a command covers.
type scope struct {
	groups   []inventory.Group
	problems []error // of repositories that could not be read
	current  string  // the git folder of the repository we are in, or ""
	all      bool
}

// scope is the current repository; with --all, or outside a repository, every known one.
func (a *app) scope(c *cli.Context) (s scope, err error) {
	if s.current, err = git.LocateCurrent(c.Context); err != nil && !errors.Is(err, git.ErrNoRepository) {
		return s, err
	}
	if s.all = c.Bool("all") || s.current == ""; s.all {
		s.groups, s.problems, err = a.engine.Known(c.Context, s.current)
	} else {
		s.groups = make([]inventory.Group, 1)
		s.groups[0], err = reclaim.GroupOf(c.Context, s.current)
	}
	if err == nil {
		a.heedConfig(c, s)
	}
	return s, err
}

// heedConfig applies color.ui, and points out mistyped keys.
func (a *app) heedConfig(c *cli.Context, s scope) {
	var settings git.Config
	if s.all {
		settings, _ = git.GlobalConfig(c.Context) // which Known has just read
	} else {
		settings = s.groups[0].Repo.Config
	}
	a.out.SetColor(settings.String("color.ui", "auto"))
	a.errs.SetColor(settings.String("color.ui", "auto"))
	for _, problem := range config.Unknown(settings) {
		if c.Command.Name != "doctor" { // which has them among its findings
			a.warn(problem)
		}
	}
}

// within is the git folder that names are looked up in, or "" for any.
func (s scope) within() string {
	if s.all {
		return ""
	}
	return s.current
}

// covers reports whether the scope takes in the repository at path.
func (s scope) covers(repository text.Raw) bool {
	return s.all || string(repository) == git.PathOf(s.current)
}

// catalog lists every archive that can be found, in the scope or not.
func (a *app) catalog(ctx context.Context, s scope) archive.Catalog {
	var settings []config.Settings
	if s.all {
		global, _ := config.Global(ctx) // which Known has just read
		settings = append(settings, global)
	}
	for _, g := range s.groups {
		settings = append(settings, g.Repo.Settings)
	}
	return a.engine.Catalog(settings...)
}

// dated lists the archives of the scope.
func (s scope) dated(ctx context.Context, catalog archive.Catalog) []archive.Dated {
	return archive.Date(ctx, slices.DeleteFunc(slices.Clone(catalog.Archives), func(a *archive.Archive) bool { return !s.covers(a.Repository) }))
}

// sayEmpty tells a user with no worktrees what to do next.
func (a *app) sayEmpty(s scope) {
	const root = "    git config --global --add worktreeCare.root ~/code"
	switch {
	case len(s.groups) == 0:
		a.out.Say(ui.Plain, "This is not a git repository, and no repository is known yet. Run this inside one, or name a folder to search:")
		a.out.Line(ui.Plain, root)
	case s.all:
		a.out.Say(ui.Plain, "No linked worktrees in %s. To search another folder:", text.Count(len(s.groups), "known repository"))
		a.out.Line(ui.Plain, root)
	default:
		a.out.Say(ui.Plain, "This repository has no linked worktrees; `git worktree add PATH` makes one. To see other repositories:")
		a.out.Line(ui.Plain, "    %s", text.Command("list", "--all"))
	}
}
