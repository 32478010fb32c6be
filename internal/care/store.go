package care

import (
	"context"
	"fmt"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/store"
)

// sweepStores frees the pieces that no archive names any more, and returns their bytes.
func (s *Service) sweepStores(ctx context.Context, sc scope) (freed int64) {
	for _, root := range s.archiveFolders(s.settingsOf(ctx, sc)...) {
		swept, err := archive.Sweep(ctx, root)
		freed += swept
		if ctx.Err() == nil {
			s.warn(err)
		}
	}
	return freed
}

// tidyStores ends a pass. It sweeps, so that the next pass need not, and sets aside again what a trim has spent.
func (s *Service) tidyStores(ctx context.Context, sc scope) {
	for _, root := range s.archiveFolders(s.settingsOf(ctx, sc)...) {
		_, _ = archive.Sweep(ctx, root)    // the sweep before the pass has told what is wrong
		_ = store.In(root).RefillReserve() // the next pass tries again
	}
}

// setRoomAside makes a reserve in the store of each repository.
func (s *Service) setRoomAside(ctx context.Context, known []inventory.Group) {
	settings := s.settingsOf(ctx, scope{groups: known, all: len(known) == 0})
	for _, each := range settings {
		root := s.dirs.Archives(each.ArchiveDir)
		err := archive.PrepareRoot(s.dirs, root)
		if err == nil {
			err = store.In(root).SetAside()
		}
		if err != nil {
			s.warn(fmt.Errorf("no room was set aside for a trim on a full disk: %w", err))
		}
	}
}

// dropReserves gives the room back once no pass runs by itself any more.
func (s *Service) dropReserves(ctx context.Context, repos []*git.Repo) {
	if installed, err := s.dirs.Repositories().List(); err != nil || len(installed) > 0 || s.dirs.Global().IsSet() {
		return
	}
	settings := []config.Settings{s.globalConfig(ctx).settings}
	for _, repo := range repos {
		if opened, err := inventory.Open(ctx, repo.GitDir); err == nil {
			settings = append(settings, opened.Settings)
		}
	}
	for _, root := range s.archiveFolders(settings...) {
		s.warn(store.In(root).DropReserve())
	}
}

// storeUse is the space that archives take.
type storeUse struct {
	// total is the size of the stores, with every repository's pieces.
	total int64
	// byArchive shares each store out among its archives by their sizes, so that a byte counts once.
	byArchive map[*archive.Archive]int64
	// unowned is the size of each store that no archive has a piece in, by its folder.
	unowned map[string]int64
	// unswept is as much of those as the next sweep takes. A folder that has lost its manifest keeps the rest.
	unswept int64
	reserve int64
}

func (s *Service) measureStores(ctx context.Context, sc scope, catalog archive.Catalog) storeUse {
	byStore := map[store.Store][]*archive.Archive{}
	for _, root := range s.archiveFolders(s.settingsOf(ctx, sc)...) {
		byStore[store.In(root)] = nil
	}
	for _, a := range catalog.All() {
		byStore[a.Store()] = append(byStore[a.Store()], a)
	}
	use := storeUse{byArchive: map[*archive.Archive]int64{}, unowned: map[string]int64{}}
	own := archive.OwnBytesOf(catalog.All())
	for pieces, archives := range byStore {
		size, err := pieces.Size(ctx)
		s.warn(err)
		use.total += size
		use.reserve += pieces.Reserved()
		var unshared int64
		for _, a := range archives {
			unshared += a.PieceBytes
		}
		if unshared == 0 && size > 0 {
			use.unowned[pieces.Dir] = size
			use.unswept += archive.Sweepable(ctx, filepath.Dir(pieces.Dir))
		}
		for _, a := range archives {
			part := float64(a.PieceBytes) / float64(max(unshared, 1))
			use.byArchive[a] = own[a] + int64(part*float64(size))
		}
	}
	return use
}
