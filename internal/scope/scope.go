package scope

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
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Summary says which repositories a command covered.
type Summary struct {
	All          bool // every known one, and not only the current
	InRepository bool // the command ran inside one
	Repositories int
}

// Scope is the repositories that a command covers.
type Scope struct {
	Groups   []inventory.Group
	Problems []error // of repositories that could not be read
	Current  string  // the git folder of the repository we are in, or ""
	All      bool
}

// Summary is what a response says of the scope.
func (sc Scope) Summary() Summary {
	return Summary{All: sc.All, InRepository: sc.Current != "", Repositories: len(sc.Groups)}
}

// Open is readScope, and points out mistyped keys.
func (s *Reader) Open(ctx context.Context, all bool) (Scope, error) {
	sc, err := s.Read(ctx, all)
	if err != nil {
		return sc, err
	}
	for _, problem := range config.Unknown(s.configOf(ctx, sc)) {
		s.run.Warn(problem)
	}
	return sc, nil
}

// Read covers the current repository; with all, or outside a repository, every known one.
func (s *Reader) Read(ctx context.Context, all bool) (Scope, error) {
	current, err := git.LocateCurrent(ctx)
	if err != nil && !errors.Is(err, git.ErrNoRepository) {
		return Scope{}, err
	}
	sc := Scope{Current: current, All: all || current == ""}
	if sc.All {
		sc.Groups, sc.Problems, err = s.KnownRepositories(ctx, current, ByCommands)
	} else {
		sc.Groups, err = GroupsOf(ctx, current)
	}
	if err != nil {
		return sc, err
	}
	s.RenameEarlierRefs(ctx, sc.Groups)
	s.run.Observer.UseColor(s.configOf(ctx, sc).String("color.ui", "auto"))
	return sc, nil
}

// OpenRepository is openScope, or covers the repositories that a path or a remote's URL names.
func (s *Reader) OpenRepository(ctx context.Context, all bool, repository string) (Scope, error) {
	if repository == "" {
		return s.Open(ctx, all)
	}
	var sc Scope
	gitDir, err := git.Locate(ctx, pathname.Real(repository))
	switch {
	case err == nil:
		sc.Groups, err = GroupsOf(ctx, gitDir)
		// A bare repository with no worktrees is more likely meant as the remote of others.
		if err != nil || len(sc.Groups[0].Worktrees) > 0 || !sc.Groups[0].Repo.Bare() {
			sc.Current = gitDir
			s.RenameEarlierRefs(ctx, sc.Groups)
			return sc, err
		}
	case !errors.Is(err, git.ErrNoRepository):
		return sc, err
	}

	sc.All = true
	sc.Current, _ = git.LocateCurrent(ctx) // it need not be sound
	known, _, err := s.KnownRepositories(ctx, sc.Current, ByCommands)
	if err != nil {
		return sc, err
	}
	clones := lists.Filter(known, func(g inventory.Group) bool { return g.Repo.HasRemote(repository) })
	if len(clones) > 0 {
		sc.Groups = clones
	}
	if len(sc.Groups) == 0 {
		return sc, fault.Usage("not-found", "--repo %s is no repository, and no known one has it as a remote", repository).
			Next("see which are known: %s", text.Command("list", "--all"))
	}
	s.RenameEarlierRefs(ctx, sc.Groups)
	return sc, nil
}

// RenameEarlierRefs takes the refs of earlier releases out of the reach of a push, if the command may change things.
func (s *Reader) RenameEarlierRefs(ctx context.Context, groups []inventory.Group) {
	for _, g := range groups {
		if !s.run.Acting || state.RefuseRoot(g.Repo.GitDir) != nil {
			continue
		}
		if err := archive.RenameEarlierRefs(ctx, g.Repo.Repo); err != nil && ctx.Err() == nil {
			s.run.Warn(fmt.Errorf("`git push --mirror` can still publish the archives of %s: %w", text.Tilde(g.Repo.Path), err))
		}
	}
}

func (s *Reader) configOf(ctx context.Context, sc Scope) git.Config {
	if sc.All {
		return s.run.Global(ctx).Raw
	}
	return sc.Groups[0].Repo.Config
}

// Within is the git folder that names are looked up in, or "" for any.
func (sc Scope) Within() string {
	if sc.All {
		return ""
	}
	return sc.Current
}

// GroupsOf returns the one group of a repository, with every linked worktree.
func GroupsOf(ctx context.Context, gitDir string) ([]inventory.Group, error) {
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

// NeedsAllFlag reports whether another command that is run here needs --all to cover the same.
func (sc Scope) NeedsAllFlag() bool { return sc.All && sc.Current != "" }

// WithRepositoryAt adds the repository of the checkout at path, since a path may lead out of the scope.
func (sc Scope) WithRepositoryAt(ctx context.Context, path string) (Scope, error) {
	gitDir := search.GitDirAt(path)
	covered := slices.ContainsFunc(sc.Groups, func(g inventory.Group) bool { return pathname.Same(g.Repo.GitDir, gitDir) })
	if gitDir == "" || covered {
		return sc, nil
	}
	more, err := GroupsOf(ctx, gitDir)
	sc.Groups = slices.Concat(sc.Groups, more)
	return sc, err
}

// SettingsOf returns those of the scope's repositories, and the global ones if it covers all.
func (s *Reader) SettingsOf(ctx context.Context, sc Scope) []config.Settings {
	settings := lists.Map(sc.Groups, func(g inventory.Group) config.Settings { return g.Repo.Settings })
	if sc.All {
		settings = append(settings, s.run.Global(ctx).Settings)
	}
	return settings
}

// CheckoutsOf returns the paths of a repository's checkouts that are there, the main one first.
func CheckoutsOf(repo *inventory.Repository, linked []git.Worktree) []string {
	paths := lists.Map(linked, func(w git.Worktree) string { return w.Path })
	if main := repo.MainCheckout(); main != "" {
		paths = slices.Insert(paths, 0, main)
	}
	return lists.Filter(paths, git.IsCheckout)
}
