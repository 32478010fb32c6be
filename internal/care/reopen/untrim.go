package reopen

import (
	"context"
	"errors"
	"slices"
	"strings"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/lookup"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// lacksStoredFolders reports whether a trim took a folder that the store can give back.
func lacksStoredFolders(w git.Worktree) bool {
	note, err := trimnote.Read(w.Admin)
	return err != nil || slices.ContainsFunc(note.Lacking(w.Path).Folders, trimnote.Folder.ComesBack)
}

// findTrimmed finds a worktree that is there, and that a trim has taken something from.
func (s *Service) findTrimmed(ctx context.Context, sc scope.Scope, name string) (lookup.Target, bool) {
	t, err := s.finder.Find(ctx, sc, name)
	if err != nil || t.Worktree.Admin == "" || !git.IsCheckout(t.Path()) {
		return t, false
	}
	byTrim := func(f trimnote.Folder) bool { return !f.ByRemoval }
	return t, lacksStoredFolders(t.Worktree) || slices.ContainsFunc(lackingIn(t.Path()), byTrim)
}

func (s *Service) untrimOrRefuse(
	ctx context.Context, t lookup.Target, request RestoreRequest, room folder.Room,
) (*Restored, error) {
	switch {
	case request.NoDependencies:
		return leftTrimmed(ctx, t.Worktree), nil
	case request.DryRun:
		preview, err := s.run.Engine.PreviewUntrim(t.Repo, t.Worktree, room)
		return previewedOf(ctx, t.Worktree, preview), err
	}
	defer s.run.Observer.Busy("Restoring", t.Path())()
	done, err := s.run.Engine.Untrim(ctx, t.Repo, t.Worktree)
	if err != nil {
		return nil, err
	}
	// Unless a folder is lost, a trim of compiler output leaves only a build to run, or to name.
	if len(done.Notes) == 0 || t.Repo.Settings.PostRestore != "" {
		return untrimmedOf(ctx, t.Worktree, done), nil
	}
	return untrimmedOrRefusal(ctx, t.Worktree, done)
}

// leftTrimmed answers --no-dependencies, where they are all that could come back.
func leftTrimmed(ctx context.Context, w git.Worktree) *Restored {
	return untrimmedOf(ctx, w, reclaim.Untrimmed{Notes: []string{"its dependency folders stay in the store"}})
}

func previewedOf(ctx context.Context, w git.Worktree, preview reclaim.Preview) *Restored {
	restored := untrimmedOf(ctx, w, preview.Untrimmed)
	restored.Bytes = &preview.Bytes
	return restored
}

// untrimIfLacking puts back what trims took from the worktree that dir is in.
func (s *Service) untrimIfLacking(ctx context.Context, dir string) (git.Worktree, reclaim.Untrimmed, error) {
	path := git.CheckoutOf(dir)
	admin, _ := git.DirOf(path) // "" if it is no linked worktree
	w := git.Worktree{Path: path, Admin: admin}
	if admin == "" || !lacksStoredFolders(w) {
		return w, reclaim.Untrimmed{}, nil
	}
	repo, err := inventory.Open(ctx, search.GitDirAt(path))
	if err != nil {
		return w, reclaim.Untrimmed{}, err
	}
	done, err := s.run.Engine.Untrim(ctx, repo, w)
	return w, done, err
}

// untrimAround is untrimIfLacking for a session. It returns nil if there was nothing to put back.
func (s *Service) untrimAround(ctx context.Context, dir string) (*Restored, error) {
	w, done, err := s.untrimIfLacking(ctx, dir)
	if err != nil {
		return nil, err
	}
	if len(done.Folders)+len(done.TooLarge) > 0 {
		return untrimmedOf(ctx, w, done), nil
	}
	for _, note := range done.Notes {
		s.run.Warn(errors.New(note))
	}
	return nil, nil
}

// restoreTrim puts the folders of one trim into its worktree, or under another folder.
func (s *Service) restoreTrim(
	ctx context.Context, trim *archive.Archive, request RestoreRequest, room folder.Room,
) (*Restored, error) {
	w, found := trim.TrimmedWorktree()
	if !found {
		w = git.Worktree{Path: string(trim.Path)}
	}
	if request.To != "" {
		w = git.Worktree{Path: pathname.Real(request.To)}
	} else if !git.IsCheckout(w.Path) {
		const message = "archive %s has only dependency folders, and their worktree %s is gone"
		return nil, fault.Refused("missing", message, trim.ID, text.Tilde(w.Path)).
			Next("put them elsewhere: %s --to PATH", text.Command("restore", trim.ID))
	}
	w.Admin, _ = git.DirOf(w.Path) // "" if it is no linked worktree
	switch {
	case request.NoDependencies:
		return leftTrimmed(ctx, w), nil
	case request.DryRun:
		preview, err := reclaim.PreviewFolders(w.Path, trim.Folders(), room)
		return previewedOf(ctx, w, preview), err
	}
	defer s.run.Observer.Busy("Restoring", w.Path)()
	done, err := s.run.Engine.RestoreTrim(ctx, trim, w)
	if err != nil {
		return nil, err
	}
	return untrimmedOrRefusal(ctx, w, done)
}

func untrimmedOrRefusal(ctx context.Context, w git.Worktree, done reclaim.Untrimmed) (*Restored, error) {
	if len(done.Folders)+len(done.TooLarge) > 0 {
		return untrimmedOf(ctx, w, done), nil
	}
	refusal := fault.Refused("occupied", "%s is there, and nothing could be put back into it", text.Tilde(w.Path)).
		Naming(done.Notes)
	if commands := missingIn(w.Path).Commands; len(commands) > 0 {
		return nil, refusal.Next("make what it lacks again: %s", strings.Join(text.Strings(commands), " && "))
	}
	return nil, refusal.Next("see what is stored: %s", text.Command("archives"))
}

func untrimmedOf(ctx context.Context, w git.Worktree, done reclaim.Untrimmed) *Restored {
	restored := &Restored{
		Path:         text.Raw(w.Path),
		Notes:        []text.Raw{},
		Dependencies: []text.Raw{},
		NoRoom:       []MissingFolder{},
		WasThere:     true,
	}
	restored.addFolders(done)
	if repo, err := git.Open(ctx, search.GitDirAt(w.Path)); err == nil {
		restored.Branch = text.OrNil(repo.BranchAt(ctx, w.Path))
		restored.Detached = restored.Branch == nil
	}
	if len(done.Folders) > 0 {
		restored.ID = done.Folders[0].Archive.ID
	}
	return restored
}
