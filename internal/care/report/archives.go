package report

import (
	"context"
	"maps"
	"slices"

	"worktree-care/internal/catalog"
	"worktree-care/internal/lists"
)

// ArchivesRequest asks for a list of archives.
type ArchivesRequest struct {
	All  bool
	Grep string // only those with this in a branch, a commit subject or a file name
}

// ArchivesResponse has the newest archive first.
type ArchivesResponse struct {
	Archives []catalog.Description `json:"archives"` // of whole worktrees
	Trims    []catalog.Description `json:"trims"`

	OnMachine int   `json:"-"` // how many there are, in the scope or not
	Bytes     int64 `json:"-"` // what those that are listed take together, with each piece counted once
}

// Archives changes nothing.
func (s *Service) Archives(ctx context.Context, request ArchivesRequest) (*ArchivesResponse, error) {
	if err := s.run.BeginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, request.All)
	if err != nil {
		return nil, err
	}
	stored := s.archives.List(ctx, sc)
	for _, dir := range slices.Sorted(maps.Keys(stored.Unreadable)) {
		s.run.Warn(stored.Unreadable[dir])
	}
	for _, problem := range s.archives.RootsAway(ctx, sc) {
		s.run.Warn(problem)
	}
	dated := s.archives.WithExpiry(ctx, sc.AllIn(stored))
	if request.Grep != "" {
		dated = lists.Filter(dated, func(d catalog.Dated) bool {
			found, err := d.Mentions(ctx, d.Repo, request.Grep)
			s.run.Warn(err)
			return found
		})
	}
	stores := s.archives.MeasureStores(ctx, sc, stored)
	var bytes int64
	for _, d := range dated {
		bytes += stores.ByArchive[d.Archive]
	}
	return &ArchivesResponse{
		Bytes:     bytes,
		Archives:  lists.Map(lists.Filter(dated, func(d catalog.Dated) bool { return !d.IsTrim() }), catalog.Describe),
		Trims:     lists.Map(lists.Filter(dated, func(d catalog.Dated) bool { return d.IsTrim() }), catalog.Describe),
		OnMachine: len(stored.All()),
	}, nil
}
