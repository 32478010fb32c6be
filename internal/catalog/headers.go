package catalog

import (
	"context"
	"sync"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// Hooks, `list` and automatic passes must not slow down as archives pile up. So they choose among the
// headers of a cached index, and read the manifests of only those that they show or act on.

// Headers is catalog for the wanted archives, with only the fields of an archive.Header.
func (s *Service) Headers(
	ctx context.Context, near string, settings []config.Settings, wanted func(archive.Header) bool,
) archive.Catalog {
	stored := archive.ListHeaders(s.run.Dirs, s.Roots(settings...), wanted)
	stored.Follow(ctx, s.formerHomes(), s.whereabouts(ctx, near))
	return stored
}

// ReadWhole is catalog for the archives of some headers.
func (s *Service) ReadWhole(
	ctx context.Context, near string, settings []config.Settings, headers ...*archive.Archive,
) []*archive.Archive {
	if len(headers) == 0 {
		return nil
	}
	ids := lists.Map(headers, func(a *archive.Archive) string { return a.ID })
	stored := archive.ListIDs(s.Roots(settings...), ids)
	stored.Follow(ctx, s.formerHomes(), s.whereabouts(ctx, near))
	return stored.Archives
}

// liveGitDirs remembers where the git folders that archives name really are.
type liveGitDirs map[string]string

// resolve returns "" for a repository that is gone, which may have moved anywhere.
func (l liveGitDirs) resolve(gitDir string) string {
	live, asked := l[gitDir]
	if !asked {
		if git.IsGitDir(gitDir) {
			live = pathname.Real(gitDir)
		}
		l[gitDir] = live
	}
	return live
}

// NewestArchiveOfBranch is for the branch that the worktree at dir has checked out. It may return nil.
func (s *Service) NewestArchiveOfBranch(ctx context.Context, dir string) *archive.Archive {
	gitDir := search.GitDirAt(dir)
	// Git is asked only once there is an archive that may be this repository's.
	branch := sync.OnceValue(func() string {
		repo, err := git.Open(ctx, gitDir)
		if err != nil {
			return ""
		}
		return repo.BranchAt(ctx, dir)
	})
	gitDirs := liveGitDirs{}
	headers := s.Headers(ctx, dir, nil, func(o archive.Header) bool {
		live := gitDirs.resolve(o.GitDir)
		mayBeOurs := live == gitDir || live == ""
		return mayBeOurs && o.Branch != "" && o.Branch == branch()
	})
	for _, header := range headers.Archives {
		if string(header.GitDir) != gitDir {
			continue
		}
		if found := s.ReadWhole(ctx, dir, nil, header); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

// ArchivesOlderBy reads the archives in the scope, but for those that by then are surely younger than the age that
// their settings give.
func (s *Service) ArchivesOlderBy(
	ctx context.Context, sc scope.Scope, then time.Time, age func(config.Settings) time.Duration,
) []*archive.Archive {
	settings := s.scopes.SettingsOf(ctx, sc)
	shortest := config.Never
	for _, each := range settings {
		shortest = min(shortest, age(each))
	}
	hasSettings := map[string]bool{}
	for _, g := range sc.Groups {
		hasSettings[g.Repo.GitDir] = true
	}
	gitDirs := liveGitDirs{}
	stored := s.Headers(ctx, ".", settings, func(o archive.Header) bool {
		live := gitDirs.resolve(o.GitDir)
		if live != "" && !hasSettings[live] { // its own config may say anything
			return sc.Covers(text.Raw(git.PathOf(live)))
		}
		return then.Sub(o.Created()) >= shortest
	})
	return s.ReadWhole(ctx, ".", settings, sc.ArchivesIn(stored)...)
}

// Trims reads the archives of trims, whose time depends on their worktrees.
func (s *Service) Trims(ctx context.Context, sc scope.Scope) []*archive.Archive {
	stored := archive.ListTrims(s.run.Dirs, s.Roots(s.scopes.SettingsOf(ctx, sc)...))
	stored.Follow(ctx, s.formerHomes(), s.whereabouts(ctx, "."))
	return sc.TrimsIn(stored)
}
