package care

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"worktree-care/internal/agent"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// audience says who asks which repositories are known. Passes that nobody asked for cover fewer.
type audience int

const (
	byCommands            audience = iota // also those that are known only by having a managed worktree
	byPasses                              // what automatic passes cover
	byPassesAfterGlobally                 // what they will cover once `install --global` is done
)

// knownRepositories returns the worktrees of every known repository, and of current if it is not "".
// One that cannot be read is reported in problems, and does not stop the others.
func (s *Service) knownRepositories(
	ctx context.Context, current string, who audience,
) (groups []inventory.Group, problems []error, err error) {
	global := s.globalConfig(ctx)
	if global.err != nil {
		return nil, nil, global.err
	}
	named, err := s.dirs.Repositories().List()
	if err != nil {
		problems = append(problems, err)
	}
	if current != "" {
		named = append(named, current)
	}

	var opened repositorySet
	opened.add(ctx, named)
	roots := s.rootsFor(who, global.settings, opened.groups)
	for _, root := range roots {
		if _, err := os.ReadDir(root); errors.Is(err, fs.ErrPermission) {
			problems = append(problems, fmt.Errorf("%s cannot be searched for repositories: %w", text.Tilde(root), err))
		}
	}
	opened.add(ctx, inventory.Discover(ctx, roots))

	slices.SortFunc(opened.groups, func(a, b inventory.Group) int { return strings.Compare(a.Repo.GitDir, b.Repo.GitDir) })
	for _, g := range opened.groups {
		if slip := g.Repo.Settings.Misspelt; slip != nil && who != byCommands {
			problems = append(problems, fmt.Errorf("%s: %w", text.Tilde(g.Repo.Path), slip))
		}
	}
	return opened.groups, append(problems, opened.problems...), ctx.Err()
}

// rootsFor lists the folders to search for repositories.
func (s *Service) rootsFor(who audience, global config.Settings, named []inventory.Group) []string {
	roots := slices.Clone(global.Root)
	everywhere := who == byPassesAfterGlobally || s.dirs.Global().IsSet()
	if everywhere {
		roots = append(roots, agent.WorktreeFolders(s.dirs)...)
	}
	if everywhere || who == byCommands {
		roots = append(roots, task.Home(s.dirs, global))
	}
	for _, g := range named { // a repository's own config may name roots too
		roots = append(roots, g.Repo.Settings.Root...)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// repositorySet opens each repository once, however many paths lead to it.
type repositorySet struct {
	groups   []inventory.Group
	problems []error
	tried    []string
	seen     []fs.FileInfo
}

func (r *repositorySet) add(ctx context.Context, gitDirs []string) {
	for _, gitDir := range gitDirs {
		info, _ := os.Stat(gitDir) // nil is the same as no other
		isSame := func(other fs.FileInfo) bool { return os.SameFile(info, other) }
		if slices.Contains(r.tried, gitDir) || slices.ContainsFunc(r.seen, isSame) {
			continue
		}
		r.tried = append(r.tried, gitDir)
		r.seen = append(r.seen, info)
		groups, err := groupsOf(ctx, gitDir)
		r.groups = append(r.groups, groups...)
		if err != nil && !errors.Is(err, git.ErrNoRepository) { // deleted, or on a disk that is not mounted
			r.problems = append(r.problems, fmt.Errorf("%s: %w", text.Tilde(git.PathOf(gitDir)), err))
		}
	}
}

// registerRepository makes the repository of a checkout known, if the install is global.
func (s *Service) registerRepository(checkout string) error {
	gitDir := inventory.GitDirAt(checkout)
	if gitDir == "" || !s.dirs.Global().IsSet() {
		return nil
	}
	return s.dirs.Repositories().Add(gitDir)
}
