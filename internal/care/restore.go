package care

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
	// NoDependencies leaves the dependency folders out.
	NoDependencies bool
}

// Restored is a worktree that is back.
type Restored struct {
	ID       string     `json:"id"`
	Path     text.Raw   `json:"path"`
	Branch   *text.Raw  `json:"branch"`
	Detached bool       `json:"detached"`
	Notes    []text.Raw `json:"notes"`
	// Dependencies are the folders that came back from the store.
	Dependencies []text.Raw `json:"dependencies"`
	Missing
	Outcome // of postRestore

	WasThere bool `json:"-"` // only dependency folders came back
	Stray    bool `json:"-"`
	Head     OID  `json:"-"`
}

// isWorktree reports whether something came back that postRestore is for. It takes nil.
func (r *Restored) isWorktree() bool { return r != nil && !r.Stray }

// restoredOf gives nil for nil.
func restoredOf(r *reclaim.Restored) *Restored {
	if r == nil {
		return nil
	}
	restored := &Restored{
		ID:           r.Archive.ID,
		Path:         text.Raw(r.Path),
		Detached:     r.Detached,
		Notes:        text.Raws(r.Notes),
		Dependencies: mapped(r.Dependencies, func(d archive.Dependency) text.Raw { return d.Path }),
		Stray:        r.Archive.IsStray(),
		Head:         r.Archive.Head,
	}
	if !r.Detached && !restored.Stray {
		restored.Branch = &r.Archive.Branch
	}
	return restored
}

func (r *Restored) addNotes(notes ...string) {
	for _, note := range text.Raws(notes) {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

// Restore brings back a worktree, or what a trim took from one that is there, and runs postRestore.
// It never overwrites anything.
func (s *Service) Restore(ctx context.Context, request RestoreRequest) (*Restored, error) {
	restored, err := s.restore(ctx, request)
	if err != nil {
		return nil, err
	}
	path := string(restored.Path)
	restored.Outcome = OutcomeOf(s.runPostRestore(ctx, path, restored.isWorktree(), (*postRestore).inForeground))
	restored.Missing = missingIn(path)
	return restored, nil
}

func (s *Service) restore(ctx context.Context, request RestoreRequest) (*Restored, error) {
	sc, err := s.beginRestore(ctx)
	if err != nil {
		return nil, err
	}
	if t, found := s.findTrimmed(ctx, sc, request.Name); found && request.To == "" {
		return s.untrimOrRefuse(ctx, t)
	}
	a, err := s.findToRestore(ctx, sc, request)
	if err != nil {
		return nil, err
	}
	if a.IsTrim() {
		return s.restoreTrim(ctx, a, request.To)
	}
	if a.IsStray() {
		return s.restoreTo(ctx, a, nil, request)
	}
	repo, err := repositoryFor(ctx, a, request.Repository, sc.current)
	if err != nil {
		return nil, err
	}
	a.FollowTo(ctx, repo)
	return s.restoreTo(ctx, a, repo, request)
}

// restoreTo takes a nil repo for a stray.
func (s *Service) restoreTo(
	ctx context.Context, a *archive.Archive, repo *git.Repo, request RestoreRequest,
) (*Restored, error) {
	to := reclaim.Destination{Repo: repo, Path: pathname.Real(cmp.Or(request.To, string(a.Path)))}
	if request.NoDependencies {
		to.Dependencies = archive.NoDependencies
	}
	defer s.observer.Busy("Restoring", to.Path)()
	restored, err := s.engine.Restore(ctx, a, to)
	if err != nil {
		return nil, err
	}
	return s.completeRestore(ctx, restored)
}

// completeRestore puts back the dependency folders in whose place the archive has a tool's cache.
func (s *Service) completeRestore(ctx context.Context, r *reclaim.Restored) (*Restored, error) {
	restored := restoredOf(r)
	if restored.Stray {
		return restored, nil
	}
	untrimmed, err := s.untrimAround(ctx, r.Path)
	if untrimmed != nil {
		restored.Dependencies = append(restored.Dependencies, untrimmed.Dependencies...)
		restored.addNotes(text.Strings(untrimmed.Notes)...)
	}
	return restored, err
}

func (s *Service) beginRestore(ctx context.Context) (scope, error) {
	if err := s.beginActing(ctx); err != nil {
		return scope{}, err
	}
	return s.openScope(ctx, false)
}

// findToRestore explains why a worktree that is there may have no archive.
func (s *Service) findToRestore(ctx context.Context, sc scope, request RestoreRequest) (*archive.Archive, error) {
	a, err := s.findArchive(ctx, sc, request.Name, request.Repository != "")
	if !fault.Is(err, archive.NotFound) {
		return a, err
	}
	if t, findErr := s.find(ctx, sc, request.Name); findErr == nil && fileio.Exists(t.path()) {
		return nil, fault.Refused("occupied", "%s is there, and has no archive", text.Tilde(t.path())).
			Next("cd %s", text.ShellQuote(t.path()))
	}
	return nil, err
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
