package catalog

import (
	"context"
	"fmt"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/scope"
)

// ListNear lists the archives in the default folder, in every folder used before, and in those that the
// settings name. Each names its worktree and its repository by where they are now; repositories
// that have moved are looked for around the folder near.
func (s *Service) ListNear(ctx context.Context, near string, settings ...config.Settings) archive.Catalog {
	stored := archive.List(s.Roots(settings...))
	stored.Follow(ctx, s.formerHomes(), s.whereabouts(ctx, near))
	return stored
}

// Roots lists the folders of archives: the default one, those used before, and those that the settings name.
func (s *Service) Roots(settings ...config.Settings) []string {
	folders, err := s.run.Dirs.ArchiveDirs().List()
	s.run.Warn(err)
	folders = append(folders, s.run.Dirs.Archives(""))
	for _, each := range settings {
		folders = append(folders, s.run.Dirs.Archives(each.ArchiveDir))
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// RootsAway has an error for each folder of archives whose disk is not mounted.
func (s *Service) RootsAway(ctx context.Context, sc scope.Scope) []error {
	var problems []error
	for _, root := range s.Roots(s.scopes.SettingsOf(ctx, sc)...) {
		if err := archive.CheckRoot(s.run.Dirs, root); err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}

// ExplainNotFound adds to the error for a name that matches nothing, if its archive may only be out of reach.
func (s *Service) ExplainNotFound(ctx context.Context, sc scope.Scope, err error) error {
	if !fault.Is(err, archive.NotFound) {
		return err
	}
	if away := s.RootsAway(ctx, sc); len(away) > 0 {
		return fmt.Errorf("%s, but %w", err.Error(), away[0])
	}
	return err
}

// List lists every archive that can be found, in the scope or not.
func (s *Service) List(ctx context.Context, sc scope.Scope) archive.Catalog {
	return s.ListNear(ctx, ".", s.scopes.SettingsOf(ctx, sc)...)
}

// Find returns the newest archive that a name fits. With anywhere, that may be another repository's.
// A trim is found by a worktree's name only if the worktree has no other archive.
func (s *Service) Find(ctx context.Context, sc scope.Scope, name string, anywhere bool) (*archive.Archive, error) {
	stored := s.List(ctx, sc)
	found, err := stored.Find(name, sc.Current)
	if fault.Is(err, archive.NotFound) && anywhere {
		found, err = stored.Find(name, "")
	}
	if fault.Is(err, archive.NotFound) {
		trims := archive.Catalog{Archives: stored.Trims}
		if trim, trimErr := trims.Find(name, sc.Current); trimErr == nil {
			return trim, nil
		}
	}
	return found, s.ExplainNotFound(ctx, sc, err)
}
