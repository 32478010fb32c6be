package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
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

// target is one worktree that an argument names.
type target struct {
	repo *inventory.Repository
	git.Worktree
	lost *reclaim.Item // set for a record that has no linked worktree
}

// find resolves a path, a branch, a managed id, or a folder name with as many of its parents as one likes.
func (a *app) find(ctx context.Context, s scope, name string) (target, error) {
	path, bare := text.RealPath(name), strings.TrimRight(name, "/")
	groups := s.groups
	if gitDir := inventory.GitDirAt(path); gitDir != "" && !slices.ContainsFunc(groups, func(g inventory.Group) bool { return g.Repo.GitDir == gitDir }) {
		elsewhere, err := reclaim.GroupOf(ctx, gitDir)
		if err != nil {
			return target{}, err
		}
		groups = append(slices.Clip(groups), elsewhere)
	}
	var matches []target
	var known []string
	consider := func(t target, record *task.Managed, names []string) {
		if record != nil {
			names = append(names, record.ID, strings.ToUpper(record.ID))
		}
		byPath := (t.Path == path || strings.HasSuffix(t.Path, "/"+bare)) && (t.lost == nil || record.Amiss())
		if known = append(known, names...); byPath || slices.Contains(names, bare) {
			matches = append(matches, t)
		}
	}
	for _, g := range groups {
		records, _, _ := task.Store{GitDir: g.Repo.GitDir}.Match(g.Worktrees) // Survey reports what cannot be read
		for _, w := range g.Worktrees {
			consider(target{repo: g.Repo, Worktree: w}, records[w.Admin], g.Repo.Names(ctx, w))
		}
	}
	if len(matches) == 0 {
		for _, it := range a.engine.Lost(groups) {
			var names []string
			if it.Record.State == task.Missing {
				names = []string{it.Head.Branch}
			}
			consider(target{it.Repo, it.Worktree.Worktree, &it}, it.Record, names)
		}
	}
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		return target{}, a.notFound(ctx, scope{groups: groups, current: s.current}, name, known)
	}
	var paths []string
	for _, match := range matches {
		paths = append(paths, match.Path)
	}
	return target{}, fault.Usage("ambiguous", "%q matches more than one worktree", name).Naming(paths).Next("name one by its full path")
}

func (a *app) notFound(ctx context.Context, s scope, name string, known []string) error {
	for _, g := range s.groups {
		main := git.Worktree{Path: g.Repo.Path, Admin: g.Repo.GitDir}
		if main.Path == text.RealPath(name) || (!g.Repo.Bare() && slices.Contains(g.Repo.Names(ctx, main), name)) {
			return fault.Refused("main", "%s is the main worktree, which is never touched", text.Tilde(g.Repo.Path)).
				Next("name a linked worktree; `%s` shows them", text.Command("list"))
		}
	}
	err := fault.Usage(archive.NotFound, "no linked worktree matches %q", name)
	if found, _ := a.catalog(ctx, s).Find(name, s.current); found != nil {
		return err.Next("it was archived; bring it back with: %s", text.Command("restore", found.ID))
	}
	if near := text.Closest(name, known); near != "" {
		return err.Next("did you mean %s?", text.Word(near))
	}
	return err.Next("see what there is: %s", text.Command("list", "--all"))
}

// findOrHere is find for a command whose argument defaults to the worktree we are in, and may be a folder inside one.
func (a *app) findOrHere(ctx context.Context, s scope, name string) (target, error) {
	found, err := a.find(ctx, s, cmp.Or(name, "."))
	for dir := text.RealPath(name); fault.Is(err, archive.NotFound) && state.Exists(dir) && dir != "/"; {
		dir = filepath.Dir(dir)
		if above, aboveErr := a.find(ctx, s, dir); aboveErr == nil || (name == "" && !fault.Is(aboveErr, archive.NotFound)) {
			return above, aboveErr
		}
	}
	return found, err
}
