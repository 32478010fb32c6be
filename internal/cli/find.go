package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// target is one worktree that an argument names.
type target struct {
	repo *inventory.Repository
	git.Worktree
	lost *reclaim.Item // set for a record that has no linked worktree
}

// find resolves a path, a branch, a managed id, or a folder name with as many of its parents as one likes.
func (a *app) find(ctx context.Context, s scope, name string) (target, error) {
	path, bare := pathname.Real(name), strings.TrimRight(name, "/")
	groups := s.groups
	if gitDir := inventory.GitDirAt(path); gitDir != "" && !slices.ContainsFunc(groups, func(g inventory.Group) bool { return pathname.Same(g.Repo.GitDir, gitDir) }) {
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
		byPath := (pathname.Same(t.Path, path) || strings.HasSuffix(t.Path, "/"+bare)) && (t.lost == nil || record.Inconsistent())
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
	path := pathname.Real(name)
	for _, g := range s.groups {
		main := git.Worktree{Path: g.Repo.Path, Admin: g.Repo.GitDir}
		if pathname.Same(main.Path, path) || (!g.Repo.Bare() && slices.Contains(g.Repo.Names(ctx, main), name)) {
			return fault.Refused("main", "%s is the main worktree, which is never touched", text.Tilde(g.Repo.Path)).
				Next("name a linked worktree; `%s` shows them", text.Command("list"))
		}
	}
	err := fault.Usage(archive.NotFound, "no linked worktree matches %q", name)
	if found, _ := a.catalog(ctx, s).Find(name, s.current); found != nil {
		return err.Next("it was archived; bring it back with: %s", text.Command("restore", found.ID))
	}
	if top := git.CheckoutOf(path); fileio.Exists(path) && top != path {
		return err.Next("that is inside %s; name a linked worktree by its top folder", text.Tilde(top))
	}
	if near := text.Closest(name, known); near != "" && len(name) > 1 {
		return err.Next("did you mean %s?", text.ShellQuote(near))
	}
	return err.Next("see what there is: %s", text.Command("list", "--all"))
}

// findOrHere is find for a command whose argument defaults to the worktree we are in, and may be a folder inside one.
func (a *app) findOrHere(ctx context.Context, s scope, name string) (target, error) {
	found, err := a.find(ctx, s, cmp.Or(name, "."))
	for dir := pathname.Real(name); fault.Is(err, archive.NotFound) && fileio.Exists(dir) && dir != "/"; {
		dir = filepath.Dir(dir)
		if above, aboveErr := a.find(ctx, s, dir); aboveErr == nil || (name == "" && !fault.Is(aboveErr, archive.NotFound)) {
			return above, aboveErr
		}
	}
	return found, err
}
