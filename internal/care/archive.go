package care

import (
	"context"

	"worktree-care/internal/archive"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Archive is an archive as commands give it.
type Archive struct {
	ID         string        `json:"id"`
	Path       text.Raw      `json:"path"`
	Repository text.Raw      `json:"repository"`
	Branch     *text.Raw     `json:"branch"`
	Head       OID           `json:"head"`
	Ref        string        `json:"ref"`
	Dir        text.Raw      `json:"dir"`
	Bytes      int64         `json:"bytes"`
	SoleCopy   bool          `json:"sole_copy"`
	Reason     policy.Reason `json:"reason"`
	Summary    text.Raw      `json:"summary"`
	Created    Time          `json:"created"`
	Expires    Time          `json:"expires"`
	// Dependencies are the folders that it holds whole.
	Dependencies []text.Raw `json:"dependencies"`

	Needed bool `json:"-"` // it stays while a worktree lacks one of those folders
	Stray  bool `json:"-"` // it has no branch, head or ref
}

func archiveOf(d datedArchive) Archive {
	whole := filtered(d.Dependencies, archive.Dependency.IsWhole)
	ref := ""
	if d.Kind == archive.OfWorktree {
		ref = d.Ref()
	}
	return Archive{
		ID:           d.ID,
		Path:         d.Path,
		Repository:   d.Repository,
		Branch:       text.OrNil(string(d.Branch)),
		Head:         d.Head,
		Ref:          ref,
		Dir:          text.Raw(d.Dir),
		Bytes:        d.Bytes(),
		SoleCopy:     d.expiry.SoleCopy,
		Reason:       d.Reason,
		Summary:      d.Summary,
		Created:      Time{d.Created},
		Expires:      Time{d.expiry.At},
		Dependencies: mapped(whole, func(folder archive.Dependency) text.Raw { return folder.Path }),
		Needed:       d.needed,
		Stray:        d.IsStray(),
	}
}

// ArchiveRequest asks for an archive of a worktree that stays.
type ArchiveRequest struct {
	Named
	Force bool // take data over the archive limit
}

// Archive writes an archive now, and releases the worktree's leases.
func (s *Service) Archive(ctx context.Context, request ArchiveRequest) (*Archive, error) {
	if err := s.beginActing(ctx); err != nil {
		return nil, err
	}
	t, err := s.findLinked(ctx, request.Named)
	if err != nil {
		return nil, err
	}
	written, err := s.archiveAndRelease(ctx, t.repo, t.worktree, request.Force)
	if err != nil {
		return nil, err
	}
	return new(archiveOf(s.withExpiry(ctx, []*archive.Archive{written})[0])), nil
}

func (s *Service) archiveAndRelease(
	ctx context.Context, repo *inventory.Repository, w git.Worktree, force bool,
) (*archive.Archive, error) {
	defer s.observer.Busy("Archiving", w.Path)()
	written, a, err := s.engine.Archive(ctx, repo.GitDir, w, force)
	if err != nil {
		return nil, err
	}
	if a.Record != nil && a.Record.Err == nil {
		err := s.updateRecord(ctx, repo, a.Record.ID, func(r *task.Record) {
			r.State = task.Archived
			r.StateHead = written.Head
		})
		if err != nil {
			return nil, err
		}
	}
	return written, s.leases.Release(w.Path)
}
