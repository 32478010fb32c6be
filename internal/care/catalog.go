package care

import (
	"context"
	"fmt"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
)

// catalog lists the archives in the default folder, in every folder used before, and in those that the
// settings name. Each names its worktree and its repository by where they are now; repositories
// that have moved are looked for around the folder near.
func (s *Service) catalog(ctx context.Context, near string, settings ...config.Settings) archive.Catalog {
	catalog := archive.List(s.archiveFolders(settings...))
	catalog.Follow(ctx, s.formerHomes(), s.whereabouts(ctx, near))
	return catalog
}

func (s *Service) archiveFolders(settings ...config.Settings) []string {
	folders, err := s.dirs.ArchiveDirs().List()
	s.warn(err)
	folders = append(folders, s.dirs.Archives(""))
	for _, each := range settings {
		folders = append(folders, s.dirs.Archives(each.ArchiveDir))
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// rootsAway has an error for each folder of archives whose disk is not mounted.
func (s *Service) rootsAway(ctx context.Context, sc scope) []error {
	var problems []error
	for _, root := range s.archiveFolders(s.settingsOf(ctx, sc)...) {
		if err := archive.CheckRoot(s.dirs, root); err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}

// explainNotFound adds to the error for a name that matches nothing, if its archive may only be out of reach.
func (s *Service) explainNotFound(ctx context.Context, sc scope, err error) error {
	if !fault.Is(err, archive.NotFound) {
		return err
	}
	if away := s.rootsAway(ctx, sc); len(away) > 0 {
		return fmt.Errorf("%s, but %w", err.Error(), away[0])
	}
	return err
}

// catalogOf lists every archive that can be found, in the scope or not.
func (s *Service) catalogOf(ctx context.Context, sc scope) archive.Catalog {
	return s.catalog(ctx, ".", s.settingsOf(ctx, sc)...)
}

// findArchive returns the newest archive that a name fits. With anywhere, that may be another repository's.
// A trim is found by a worktree's name only if the worktree has no other archive.
func (s *Service) findArchive(ctx context.Context, sc scope, name string, anywhere bool) (*archive.Archive, error) {
	catalog := s.catalogOf(ctx, sc)
	found, err := catalog.Find(name, sc.current)
	if fault.Is(err, archive.NotFound) && anywhere {
		found, err = catalog.Find(name, "")
	}
	if fault.Is(err, archive.NotFound) {
		trims := archive.Catalog{Archives: catalog.Trims}
		if trim, trimErr := trims.Find(name, sc.current); trimErr == nil {
			return trim, nil
		}
	}
	return found, s.explainNotFound(ctx, sc, err)
}
