package care

import (
	"context"
	"maps"
	"slices"

	"worktree-care/internal/lists"
)

// ArchivesRequest asks for a list of archives.
type ArchivesRequest struct {
	All  bool
	Grep string // only those with this in a branch, a commit subject or a file name
}

// ArchivesResponse has the newest archive first.
type ArchivesResponse struct {
	Archives []Archive `json:"archives"` // of whole worktrees
	Trims    []Archive `json:"trims"`

	OnMachine int   `json:"-"` // how many there are, in the scope or not
	Bytes     int64 `json:"-"` // what those that are listed take together, with each piece counted once
}

// Archives changes nothing.
func (s *Service) Archives(ctx context.Context, request ArchivesRequest) (*ArchivesResponse, error) {
	if err := s.beginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.openScope(ctx, request.All)
	if err != nil {
		return nil, err
	}
	catalog := s.catalogOf(ctx, sc)
	for _, dir := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		s.warn(catalog.Unreadable[dir])
	}
	for _, problem := range s.rootsAway(ctx, sc) {
		s.warn(problem)
	}
	dated := s.withExpiry(ctx, sc.allIn(catalog))
	if request.Grep != "" {
		dated = lists.Filter(dated, func(d datedArchive) bool {
			found, err := d.Mentions(ctx, d.repo, request.Grep)
			s.warn(err)
			return found
		})
	}
	stores := s.measureStores(ctx, sc, catalog)
	var bytes int64
	for _, d := range dated {
		bytes += stores.byArchive[d.Archive]
	}
	return &ArchivesResponse{
		Bytes:     bytes,
		Archives:  lists.Map(lists.Filter(dated, func(d datedArchive) bool { return !d.IsTrim() }), archiveOf),
		Trims:     lists.Map(lists.Filter(dated, func(d datedArchive) bool { return d.IsTrim() }), archiveOf),
		OnMachine: len(catalog.All()),
	}, nil
}
