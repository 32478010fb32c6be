package pass

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/document"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
)

// DropOldRequest picks the archives to delete by their age.
type DropOldRequest struct {
	OlderThan time.Duration
	All       bool
	Force     bool // take sole copies too
	DryRun    bool
}

// DropOldArchives deletes archives for good, the oldest first. One that fails does not stop the others.
func (s *Service) DropOldArchives(ctx context.Context, request DropOldRequest) (*DropResponse, error) {
	if err := s.run.BeginActingUnless(ctx, request.DryRun); err != nil {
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
	bulk := policy.BulkDrop{OlderThan: request.OlderThan, Force: request.Force, Now: time.Now()}
	old := lists.Filter(sc.AllIn(stored), func(a *archive.Archive) bool { return bulk.Covers(a.Created) })
	slices.Reverse(old)

	response := newDropResponse(request.DryRun)
	var problems []error
	for _, d := range s.archives.WithExpiry(ctx, old) {
		if ctx.Err() != nil {
			break
		}
		if bulk.Spares(d.Life, d.Needed || d.Settings == nil) {
			response.Skipped = append(response.Skipped, d.ID)
			continue
		}
		if err := s.dropAndCount(ctx, d.Archive, response); err != nil && !errors.Is(err, reclaim.ErrGone) {
			problems = append(problems, fmt.Errorf("archive %s was not dropped: %w", d.ID, err))
		}
	}
	if !request.DryRun {
		response.Freed += s.archives.SweepStores(ctx, sc)
	}
	response.Outcome = document.OutcomeOf(append(problems, ctx.Err())...)
	return response, nil
}
