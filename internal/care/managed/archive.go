package managed

import (
	"context"

	"worktree-care/internal/archive"
	"worktree-care/internal/catalog"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lookup"
	"worktree-care/internal/task"
)

// ArchiveRequest asks for an archive of a worktree that stays.
type ArchiveRequest struct {
	lookup.Named
	Force bool // take data over the archive limit
}

// Archive writes an archive now, and releases the worktree's leases.
func (s *Service) Archive(ctx context.Context, request ArchiveRequest) (*catalog.Description, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	t, err := s.finder.FindLinked(ctx, request.Named)
	if err != nil {
		return nil, err
	}
	written, err := s.archiveAndRelease(ctx, t.Repo, t.Worktree, request.Force)
	if err != nil {
		return nil, err
	}
	return new(catalog.Describe(s.archives.WithExpiry(ctx, []*archive.Archive{written})[0])), nil
}

func (s *Service) archiveAndRelease(
	ctx context.Context, repo *inventory.Repository, w git.Worktree, force bool,
) (*archive.Archive, error) {
	defer s.run.Observer.Busy("Archiving", w.Path)()
	written, a, err := s.run.Engine.Archive(ctx, repo.GitDir, w, force)
	if err != nil {
		return nil, err
	}
	if a.Record != nil && a.Record.Err == nil {
		err := s.run.UpdateRecord(ctx, repo, a.Record.ID, func(r *task.Record) {
			r.State = task.Archived
			r.StateHead = written.Head
		})
		if err != nil {
			return nil, err
		}
	}
	return written, s.run.Leases.Release(w.Path)
}
