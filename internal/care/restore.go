package care

import (
	"cmp"
	"context"
	"errors"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
)

// RestoreRequest names an archive by its id, or the newest one by a path or a branch.
type RestoreRequest struct {
	Name       string
	To         string // "" for where it was
	Repository string // a clone, in place of its own
}

// Restored is a worktree that is back.
type Restored struct {
	ID       string     `json:"id"`
	Path     text.Raw   `json:"path"`
	Branch   *text.Raw  `json:"branch"`
	Detached bool       `json:"detached"`
	Notes    []text.Raw `json:"notes"`

	Head    OID      `json:"-"`
	Dropped []string `json:"-"` // the build output that it lacks
}

// restoredOf gives nil for nil.
func restoredOf(r *reclaim.Restored) *Restored {
	if r == nil {
		return nil
	}
	restored := &Restored{
		ID:       r.Archive.ID,
		Path:     text.Raw(r.Path),
		Detached: r.Detached,
		Notes:    text.Raws(r.Notes),
		Head:     r.Archive.Head,
		Dropped:  text.Strings(r.Archive.Dropped),
	}
	if !r.Detached {
		restored.Branch = &r.Archive.Branch
	}
	return restored
}

// Restore brings a worktree back, and never overwrites anything.
func (s *Service) Restore(ctx context.Context, request RestoreRequest) (*Restored, error) {
	sc, a, err := s.beginRestore(ctx, request)
	if err != nil {
		return nil, err
	}
	repo, err := repositoryFor(ctx, a, request.Repository, sc.current)
	if err != nil {
		return nil, err
	}
	a.FollowTo(ctx, repo)
	to := reclaim.Destination{Repo: repo, Path: pathname.Real(cmp.Or(request.To, string(a.Path)))}
	defer s.observer.Busy("Restoring", to.Path)()
	restored, err := s.engine.Restore(ctx, a, to)
	return restoredOf(restored), err
}

func (s *Service) beginRestore(ctx context.Context, request RestoreRequest) (scope, *archive.Archive, error) {
	if err := s.beginActing(ctx); err != nil {
		return scope{}, nil, err
	}
	sc, err := s.openScope(ctx, false)
	if err != nil {
		return sc, nil, err
	}
	a, err := s.findArchive(ctx, sc, request.Name, request.Repository != "")
	if !fault.Is(err, archive.NotFound) {
		return sc, a, err
	}
	if t, findErr := s.find(ctx, sc, request.Name); findErr == nil && fileio.Exists(t.path()) {
		return sc, nil, fault.Refused("occupied", "%s is there, and has no archive", text.Tilde(t.path())).
			Next("cd %s", text.ShellQuote(t.path()))
	}
	return sc, nil, err
}

// repositoryFor opens the clone that was asked for, or else the archive's own repository.
func repositoryFor(ctx context.Context, a *archive.Archive, asked, current string) (*git.Repo, error) {
	if asked == "" {
		return a.OpenRepository(ctx, string(a.GitDir), current)
	}
	gitDir, err := git.Locate(ctx, pathname.Real(asked))
	if errors.Is(err, git.ErrNoRepository) {
		return nil, fault.Usage("usage", "--repo %s is not a git repository", asked).
			Next("name the folder of a clone of %s", a.Repository)
	}
	if err != nil {
		return nil, err
	}
	return a.OpenRepository(ctx, gitDir, current)
}
