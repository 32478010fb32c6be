package reopen

import (
	"cmp"
	"context"
	"errors"

	"worktree-care/internal/archive"
	"worktree-care/internal/document"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// RestoreRequest names an archive by its id, or the newest one by a path or a branch.
type RestoreRequest struct {
	Name       string
	To         string // "" for where it was
	Repository string // a clone, in place of its own
	// NoDependencies leaves the dependency folders out.
	NoDependencies bool
	DryRun         bool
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
	// NoRoom are those that stay there, since they do not fit.
	NoRoom []MissingFolder `json:"no_room"`
	DryRun bool            `json:"dry_run"`
	Bytes  *int64          `json:"bytes,omitempty"` // in a dry run, about what would be taken of the disk
	Missing
	document.Outcome // of postRestore

	WasThere bool    `json:"-"` // only dependency folders came back
	Stray    bool    `json:"-"`
	Head     git.OID `json:"-"`

	tooLarge []reclaim.TooLarge
}

// addFolders takes in what came back into the worktree, and what did not fit.
func (r *Restored) addFolders(done reclaim.Untrimmed) {
	for _, held := range done.Folders {
		r.Dependencies = append(r.Dependencies, held.About().Path)
	}
	for _, large := range done.TooLarge {
		r.NoRoom = append(r.NoRoom, MissingFolder{Path: text.Raw(large.Path), Bytes: large.Cause.Needed.Bytes})
	}
	r.tooLarge = append(r.tooLarge, done.TooLarge...)
	r.addNotes(done.Notes...)
}

// lackOfRoom is the error for the folders that did not fit. It takes nil, and may return nil.
func (r *Restored) lackOfRoom() error {
	if r == nil || len(r.tooLarge) == 0 {
		return nil
	}
	items := lists.Map(r.tooLarge, func(large reclaim.TooLarge) string { return large.Path + ": " + large.Cause.Error() })
	path := string(r.Path)
	return fault.Failed("disk-full", "there is no room for these folders of %s, which stay in the store",
		text.Tilde(path)).
		Naming(items).Next("make that room, and then: %s", text.Command("restore", path))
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
		Dependencies: lists.Map(r.Dependencies, func(d archive.Dependency) text.Raw { return d.Path }),
		NoRoom:       []MissingFolder{},
		Stray:        r.Archive.IsStray(),
		Head:         r.Archive.Head,
	}
	if !r.Detached && !restored.Stray {
		restored.Branch = &r.Archive.Branch
	}
	return restored
}

func (r *Restored) addNotes(notes ...string) {
	has := map[text.Raw]bool{}
	for _, note := range r.Notes {
		has[note] = true
	}
	for _, note := range text.Raws(notes) {
		if !has[note] {
			r.Notes = append(r.Notes, note)
		}
		has[note] = true
	}
}

// Restore brings back a worktree, or what a trim took from one that is there, and runs postRestore.
// It never overwrites anything.
func (s *Service) Restore(ctx context.Context, request RestoreRequest) (*Restored, error) {
	sc, err := s.beginRestore(ctx, request.DryRun)
	if err != nil {
		return nil, err
	}
	return s.restoreIn(ctx, sc, request, folder.Room{})
}

// restoreIn takes the room that earlier restores of a dry run would leave.
func (s *Service) restoreIn(
	ctx context.Context, sc scope.Scope, request RestoreRequest, room folder.Room,
) (*Restored, error) {
	restored, err := s.restore(ctx, sc, request, room)
	if err != nil {
		return nil, err
	}
	if request.DryRun {
		restored.DryRun = true
		restored.Missing = Missing{Folders: []MissingFolder{}, Commands: []text.Raw{}}
		restored.Outcome = document.OutcomeOf(restored.lackOfRoom())
		return restored, nil
	}
	path := string(restored.Path)
	notReady := s.runPostRestore(ctx, path, restored.isWorktree(), (*postRestore).inForeground)
	restored.Outcome = document.OutcomeOf(restored.lackOfRoom(), notReady)
	restored.Missing = missingIn(path, restored.NoRoom...)
	return restored, nil
}

func (s *Service) restore(
	ctx context.Context, sc scope.Scope, request RestoreRequest, room folder.Room,
) (*Restored, error) {
	if t, found := s.findTrimmed(ctx, sc, request.Name); found && request.To == "" {
		return s.untrimOrRefuse(ctx, t, request, room)
	}
	a, err := s.findToRestore(ctx, sc, request)
	if err != nil {
		return nil, err
	}
	if a.IsTrim() {
		return s.restoreTrim(ctx, a, request, room)
	}
	var to reclaim.Destination
	if !a.IsStray() {
		to.Repo, err = repositoryFor(ctx, a, request.Repository, sc.Current)
		if err != nil {
			return nil, err
		}
		a.FollowTo(ctx, to.Repo)
	}
	to.Path = pathname.Real(cmp.Or(request.To, string(a.Path)))
	if request.NoDependencies {
		to.Dependencies = archive.NoDependencies
	}
	if request.DryRun {
		return previewRestore(a, to, room)
	}
	defer s.run.Observer.Busy("Restoring", to.Path)()
	restored, err := s.run.Engine.Restore(ctx, a, to)
	if err != nil {
		return nil, err
	}
	return s.completeRestore(ctx, restored)
}

func previewRestore(a *archive.Archive, to reclaim.Destination, room folder.Room) (*Restored, error) {
	preview, err := reclaim.PreviewRestore(a, to, room)
	if err != nil {
		return nil, err
	}
	restored := restoredOf(&reclaim.Restored{Archive: a, Path: to.Path,
		Outcome: archive.Outcome{Detached: a.Branch == ""}})
	restored.addFolders(preview.Untrimmed)
	restored.Bytes = &preview.Bytes
	return restored, nil
}

// completeRestore tries the dependency folders that the restore left in the store, such as one in whose place the
// archive has a tool's cache.
func (s *Service) completeRestore(ctx context.Context, r *reclaim.Restored) (*Restored, error) {
	restored := restoredOf(r)
	if restored.Stray {
		return restored, nil
	}
	_, done, err := s.untrimIfLacking(ctx, r.Path)
	restored.addFolders(done)
	return restored, err
}

func (s *Service) beginRestore(ctx context.Context, dryRun bool) (scope.Scope, error) {
	if err := s.run.BeginActingUnless(ctx, dryRun); err != nil {
		return scope.Scope{}, err
	}
	return s.scopes.Open(ctx, false)
}

// findToRestore explains why a worktree that is there may have no archive.
func (s *Service) findToRestore(ctx context.Context, sc scope.Scope, request RestoreRequest) (*archive.Archive, error) {
	a, err := s.archives.Find(ctx, sc, request.Name, request.Repository != "")
	if !fault.Is(err, archive.NotFound) {
		return a, err
	}
	if t, findErr := s.finder.Find(ctx, sc, request.Name); findErr == nil && fileio.Exists(t.Path()) {
		return nil, fault.Refused("occupied", "%s is there, and has no archive", text.Tilde(t.Path())).
			Next("cd %s", text.ShellQuote(t.Path()))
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
