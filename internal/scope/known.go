package scope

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
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// audience says who asks which repositories are known. Passes that nobody asked for cover fewer.
type audience int

// The audiences.
const (
	ByCommands            audience = iota // also those that are known only by having a managed worktree
	ByPasses                              // what automatic passes cover
	ByPassesAfterGlobally                 // what they will cover once `install --global` is done
)

// KnownRepositories returns the worktrees of every known repository, and of current if it is not "".
// One that cannot be read is reported in problems, and does not stop the others.
func (s *Reader) KnownRepositories(
	ctx context.Context, current string, who audience,
) (groups []inventory.Group, problems []error, err error) {
	global := s.run.Global(ctx)
	if global.Err != nil {
		return nil, nil, global.Err
	}
	named, err := s.run.Dirs.Repositories().List()
	if err != nil {
		problems = append(problems, err)
	}
	if current != "" {
		named = append(named, current)
	}

	var opened RepositorySet
	opened.Add(ctx, named)
	roots := s.RootsFor(who, global.Settings, opened.Groups)
	for _, root := range roots {
		if _, err := os.ReadDir(root); errors.Is(err, fs.ErrPermission) {
			problems = append(problems, fmt.Errorf("%s cannot be searched for repositories: %w", text.Tilde(root), err))
		}
	}
	opened.Add(ctx, search.Discover(ctx, roots))

	slices.SortFunc(opened.Groups, func(a, b inventory.Group) int { return strings.Compare(a.Repo.GitDir, b.Repo.GitDir) })
	for _, g := range opened.Groups {
		if slip := g.Repo.Settings.Misspelt; slip != nil && who != ByCommands {
			problems = append(problems, fmt.Errorf("%s: %w", text.Tilde(g.Repo.Path), slip))
		}
	}
	return opened.Groups, append(problems, opened.Problems...), ctx.Err()
}

// RootsFor lists the folders to search for repositories.
func (s *Reader) RootsFor(who audience, global config.Settings, named []inventory.Group) []string {
	roots := slices.Clone(global.Root)
	everywhere := who == ByPassesAfterGlobally || s.run.Dirs.Global().IsSet()
	if everywhere {
		roots = append(roots, agent.WorktreeFolders(s.run.Dirs)...)
	}
	if everywhere || who == ByCommands {
		roots = append(roots, task.Home(s.run.Dirs, global))
	}
	for _, g := range named { // a repository's own config may name roots too
		roots = append(roots, g.Repo.Settings.Root...)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// RepositorySet opens each repository once, however many paths lead to it.
type RepositorySet struct {
	Groups   []inventory.Group
	Problems []error
	tried    []string
	seen     []fs.FileInfo
}

// Add opens those of the repositories that it has not met yet.
func (r *RepositorySet) Add(ctx context.Context, gitDirs []string) {
	for _, gitDir := range gitDirs {
		info, _ := os.Stat(gitDir) // nil is the same as no other
		isSame := func(other fs.FileInfo) bool { return os.SameFile(info, other) }
		if slices.Contains(r.tried, gitDir) || slices.ContainsFunc(r.seen, isSame) {
			continue
		}
		r.tried = append(r.tried, gitDir)
		r.seen = append(r.seen, info)
		groups, err := GroupsOf(ctx, gitDir)
		r.Groups = append(r.Groups, groups...)
		if err != nil && !errors.Is(err, git.ErrNoRepository) { // deleted, or on a disk that is not mounted
			r.Problems = append(r.Problems, fmt.Errorf("%s: %w", text.Tilde(git.PathOf(gitDir)), err))
		}
	}
}

// RegisterRepository makes the repository of a checkout known, if the install is global.
func (s *Reader) RegisterRepository(checkout string) error {
	gitDir := search.GitDirAt(checkout)
	if gitDir == "" || !s.run.Dirs.Global().IsSet() {
		return nil
	}
	return s.run.Dirs.Repositories().Add(gitDir)
}
