package catalog

import (
	"context"
	"fmt"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/scope"
	"worktree-care/internal/store"
)

// SweepStores frees the pieces that no archive names any more, and returns their bytes.
func (s *Service) SweepStores(ctx context.Context, sc scope.Scope) (freed int64) {
	for _, root := range s.Roots(s.scopes.SettingsOf(ctx, sc)...) {
		_ = archive.NoteRoot(s.run.Dirs, root) // writing an archive tries again
		swept, err := archive.Sweep(ctx, root)
		freed += swept
		if ctx.Err() == nil {
			s.run.Warn(err)
		}
	}
	return freed
}

// TidyStores ends a pass. It sweeps, so that the next pass need not, and sets aside again what a trim has spent.
func (s *Service) TidyStores(ctx context.Context, sc scope.Scope) {
	for _, root := range s.Roots(s.scopes.SettingsOf(ctx, sc)...) {
		_, _ = archive.Sweep(ctx, root)    // the sweep before the pass has told what is wrong
		_ = store.In(root).RefillReserve() // the next pass tries again
	}
}

// SetRoomAside makes a reserve in the store of each repository.
func (s *Service) SetRoomAside(ctx context.Context, known []inventory.Group) {
	settings := s.scopes.SettingsOf(ctx, scope.Scope{Groups: known, All: len(known) == 0})
	for _, each := range settings {
		root := s.run.Dirs.Archives(each.ArchiveDir)
		err := archive.PrepareRoot(s.run.Dirs, root)
		if err == nil {
			err = store.In(root).SetAside()
		}
		if err != nil {
			s.run.Warn(fmt.Errorf("no room was set aside for a trim on a full disk: %w", err))
		}
	}
}

// DropReserves gives the room back once no pass runs by itself any more.
func (s *Service) DropReserves(ctx context.Context, repos []*git.Repo) {
	if installed, err := s.run.Dirs.Repositories().List(); err != nil || len(installed) > 0 ||
		s.run.Dirs.Global().IsSet() {
		return
	}
	settings := []config.Settings{s.run.Global(ctx).Settings}
	for _, repo := range repos {
		if opened, err := inventory.Open(ctx, repo.GitDir); err == nil {
			settings = append(settings, opened.Settings)
		}
	}
	for _, root := range s.Roots(settings...) {
		s.run.Warn(store.In(root).DropReserve())
	}
}

// StoreUse is the space that archives take.
type StoreUse struct {
	// Total is the size of the stores, with every repository's pieces.
	Total int64
	// ByArchive shares each store out among its archives by their sizes, so that a byte counts once.
	ByArchive map[*archive.Archive]int64
	// Unowned is the size of each store that no archive has a piece in, by its folder.
	Unowned map[string]int64
	// Unswept is as much of those as the next sweep takes. A folder that has lost its manifest keeps the rest.
	Unswept int64
	Reserve int64
}

// MeasureStores adds up the stores of the scope, and shares them out among the archives.
func (s *Service) MeasureStores(ctx context.Context, sc scope.Scope, stored archive.Catalog) StoreUse {
	byStore := map[store.Store][]*archive.Archive{}
	for _, root := range s.Roots(s.scopes.SettingsOf(ctx, sc)...) {
		byStore[store.In(root)] = nil
	}
	for _, a := range stored.All() {
		byStore[a.Store()] = append(byStore[a.Store()], a)
	}
	use := StoreUse{ByArchive: map[*archive.Archive]int64{}, Unowned: map[string]int64{}}
	own := archive.OwnBytesOf(stored.All())
	for pieces, archives := range byStore {
		size, err := pieces.Size(ctx)
		s.run.Warn(err)
		use.Total += size
		use.Reserve += pieces.Reserved()
		var unshared int64
		for _, a := range archives {
			unshared += a.PieceBytes
		}
		if unshared == 0 && size > 0 {
			use.Unowned[pieces.Dir] = size
			use.Unswept += archive.Sweepable(ctx, filepath.Dir(pieces.Dir))
		}
		for _, a := range archives {
			part := float64(a.PieceBytes) / float64(max(unshared, 1))
			use.ByArchive[a] = own[a] + int64(part*float64(size))
		}
	}
	return use
}
