package catalog

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"worktree-care/internal/archive"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/scope"
)

// formerHomes returns a move for each remembered home folder that is gone, or that our state has left.
func (s *Service) formerHomes() (moves []archive.Move) {
	homes, _ := s.run.Dirs.Homes().List() // without them, a moved repository is still known by its refs
	stateInHome, inHome := strings.CutPrefix(s.run.Dirs.State, s.run.Dirs.Home+"/")
	for _, home := range homes {
		left := !fileio.Exists(home) || (inHome && !fileio.Exists(filepath.Join(home, stateInHome)))
		// Of a home that moved into itself, no path tells whether it is from before or after.
		if left && !pathname.Within(s.run.Dirs.Home, home) {
			moves = append(moves, archive.Move{From: home, To: s.run.Dirs.Home})
		}
	}
	return moves
}

// whereabouts returns a function that lists what a git folder may have become: the current repository,
// a remembered one, or one whose path ends alike and starts at the home folder, or at or above near.
func (s *Service) whereabouts(ctx context.Context, near string) func(gitDir string) []string {
	known := sync.OnceValue(func() []string {
		gitDirs, _ := s.run.Dirs.Repositories().List() // knownRepositories reports what cannot be read
		if current, err := git.LocateCurrent(ctx); err == nil {
			gitDirs = slices.Insert(gitDirs, 0, current)
		}
		return gitDirs
	})
	starts := []string{s.run.Dirs.Home}
	for dir := pathname.Real(near); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		starts = append(starts, dir)
	}
	return func(gitDir string) []string {
		candidates := slices.Clone(known())
		names := strings.Split(gitDir, "/")
		for i := range names {
			for _, start := range starts {
				if guess := filepath.Join(start, filepath.Join(names[i:]...)); git.IsGitDir(guess) {
					candidates = append(candidates, pathname.Real(guess))
				}
			}
		}
		return candidates
	}
}

// dropOrphanRefs deletes an archive's refs from the repositories that its own may have become, which
// the catalog does not look for: the current one if another has taken its path, or one under a root.
func (s *Service) dropOrphanRefs(ctx context.Context, a *archive.Archive) error {
	var repos []*git.Repo
	current, _ := git.LocateCurrent(ctx) // "" outside a repository
	if !git.IsGitDir(string(a.GitDir)) {
		groups, _, _ := s.scopes.KnownRepositories(ctx, current, scope.ByCommands) // one that cannot be read keeps its refs
		for _, group := range groups {
			repos = append(repos, group.Repo.Repo)
		}
	} else if current != string(a.GitDir) {
		if repo, err := git.Open(ctx, current); err == nil {
			repos = append(repos, repo)
		}
	}
	for _, repo := range repos {
		if err := archive.DropRefs(ctx, repo, a.ID); err != nil {
			return err
		}
	}
	return nil
}
