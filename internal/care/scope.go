package care

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Scope says which repositories a command covered.
type Scope struct {
	All          bool // every known one, and not only the current
	InRepository bool // the command ran inside one
	Repositories int
}

// scope is the repositories that a command covers.
type scope struct {
	groups   []inventory.Group
	problems []error // of repositories that could not be read
	current  string  // the git folder of the repository we are in, or ""
	all      bool
}

func (sc scope) summary() Scope {
	return Scope{All: sc.all, InRepository: sc.current != "", Repositories: len(sc.groups)}
}

// openScope is readScope, and points out mistyped keys.
func (s *Service) openScope(ctx context.Context, all bool) (scope, error) {
	sc, err := s.readScope(ctx, all)
	if err != nil {
		return sc, err
	}
	for _, problem := range config.Unknown(s.configOf(ctx, sc)) {
		s.warn(problem)
	}
	return sc, nil
}

// readScope covers the current repository; with all, or outside a repository, every known one.
func (s *Service) readScope(ctx context.Context, all bool) (scope, error) {
	current, err := git.LocateCurrent(ctx)
	if err != nil && !errors.Is(err, git.ErrNoRepository) {
		return scope{}, err
	}
	sc := scope{current: current, all: all || current == ""}
	if sc.all {
		sc.groups, sc.problems, err = s.knownRepositories(ctx, current, byCommands)
	} else {
		sc.groups, err = groupsOf(ctx, current)
	}
	if err != nil {
		return sc, err
	}
	s.renameEarlierRefs(ctx, sc.groups)
	s.observer.UseColor(s.configOf(ctx, sc).String("color.ui", "auto"))
	return sc, nil
}

// openScopeOf is openScope, or covers the repositories that a path or a remote's URL names.
func (s *Service) openScopeOf(ctx context.Context, all bool, repository string) (scope, error) {
	if repository == "" {
		return s.openScope(ctx, all)
	}
	var sc scope
	gitDir, err := git.Locate(ctx, pathname.Real(repository))
	switch {
	case err == nil:
		sc.groups, err = groupsOf(ctx, gitDir)
		// A bare repository with no worktrees is more likely meant as the remote of others.
		if err != nil || len(sc.groups[0].Worktrees) > 0 || !sc.groups[0].Repo.Bare() {
			sc.current = gitDir
			s.renameEarlierRefs(ctx, sc.groups)
			return sc, err
		}
	case !errors.Is(err, git.ErrNoRepository):
		return sc, err
	}

	sc.all = true
	sc.current, _ = git.LocateCurrent(ctx) // it need not be sound
	known, _, err := s.knownRepositories(ctx, sc.current, byCommands)
	if err != nil {
		return sc, err
	}
	if clones := lists.Filter(known, func(g inventory.Group) bool { return g.Repo.HasRemote(repository) }); len(clones) > 0 {
		sc.groups = clones
	}
	if len(sc.groups) == 0 {
		return sc, fault.Usage("not-found", "--repo %s is no repository, and no known one has it as a remote", repository).
			Next("see which are known: %s", text.Command("list", "--all"))
	}
	s.renameEarlierRefs(ctx, sc.groups)
	return sc, nil
}

// renameEarlierRefs takes the refs of earlier releases out of the reach of a push, if the command may change things.
func (s *Service) renameEarlierRefs(ctx context.Context, groups []inventory.Group) {
	for _, g := range groups {
		if !s.acting || state.RefuseRoot(g.Repo.GitDir) != nil {
			continue
		}
		if err := archive.RenameEarlierRefs(ctx, g.Repo.Repo); err != nil && ctx.Err() == nil {
			s.warn(fmt.Errorf("`git push --mirror` can still publish the archives of %s: %w", text.Tilde(g.Repo.Path), err))
		}
	}
}

func (s *Service) configOf(ctx context.Context, sc scope) git.Config {
	if sc.all {
		return s.globalConfig(ctx).raw
	}
	return sc.groups[0].Repo.Config
}

// within is the git folder that names are looked up in, or "" for any.
func (sc scope) within() string {
	if sc.all {
		return ""
	}
	return sc.current
}

// groupsOf returns the one group of a repository, with every linked worktree.
func groupsOf(ctx context.Context, gitDir string) ([]inventory.Group, error) {
	repo, err := inventory.Open(ctx, gitDir)
	if err != nil {
		return nil, err
	}
	worktrees, err := repo.Worktrees()
	if err != nil {
		return nil, err
	}
	return []inventory.Group{{Repo: repo, Worktrees: worktrees}}, nil
}

// needsAllFlag reports whether another command that is run here needs --all to cover the same.
func (sc scope) needsAllFlag() bool { return sc.all && sc.current != "" }

// withRepositoryAt adds the repository of the checkout at path, since a path may lead out of the scope.
func (sc scope) withRepositoryAt(ctx context.Context, path string) (scope, error) {
	gitDir := inventory.GitDirAt(path)
	covered := slices.ContainsFunc(sc.groups, func(g inventory.Group) bool { return pathname.Same(g.Repo.GitDir, gitDir) })
	if gitDir == "" || covered {
		return sc, nil
	}
	more, err := groupsOf(ctx, gitDir)
	sc.groups = slices.Concat(sc.groups, more)
	return sc, err
}

func (s *Service) settingsOf(ctx context.Context, sc scope) []config.Settings {
	settings := lists.Map(sc.groups, func(g inventory.Group) config.Settings { return g.Repo.Settings })
	if sc.all {
		settings = append(settings, s.globalConfig(ctx).settings)
	}
	return settings
}

// checkoutsOf returns the paths of a repository's checkouts that are there, the main one first.
func checkoutsOf(repo *inventory.Repository, linked []git.Worktree) []string {
	paths := lists.Map(linked, func(w git.Worktree) string { return w.Path })
	if main := repo.MainCheckout(); main != "" {
		paths = slices.Insert(paths, 0, main)
	}
	return lists.Filter(paths, git.IsCheckout)
}
