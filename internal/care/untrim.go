package care

import (
	"context"
	"errors"
	"slices"
	"strings"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
)

// lacksStoredFolders reports whether a trim took a folder that the store can give back.
func lacksStoredFolders(w git.Worktree) bool {
	note, err := inventory.ReadTrimNote(w.Admin)
	return err != nil || slices.ContainsFunc(note.Lacking(w.Path).Folders, inventory.TrimmedFolder.ComesBack)
}

// findTrimmed finds a worktree that is there, and that a trim has taken something from.
func (s *Service) findTrimmed(ctx context.Context, sc scope, name string) (target, bool) {
	t, err := s.find(ctx, sc, name)
	if err != nil || t.worktree.Admin == "" || !git.IsCheckout(t.path()) {
		return t, false
	}
	byTrim := func(f inventory.TrimmedFolder) bool { return !f.ByRemoval }
	return t, lacksStoredFolders(t.worktree) || slices.ContainsFunc(lackingIn(t.path()), byTrim)
}

func (s *Service) untrimOrRefuse(ctx context.Context, t target) (*Restored, error) {
	defer s.observer.Busy("Restoring", t.path())()
	done, err := s.engine.Untrim(ctx, t.repo, t.worktree)
	if err != nil {
		return nil, err
	}
	// Unless a folder is lost, a trim of compiler output leaves only a build to run, or to name.
	if len(done.Notes) == 0 || t.repo.Settings.PostRestore != "" {
		return untrimmedOf(ctx, t.worktree, done), nil
	}
	return untrimmedOrRefusal(ctx, t.worktree, done)
}

// untrimAround puts back what trims took from the worktree that dir is in. It returns nil if that was nothing.
func (s *Service) untrimAround(ctx context.Context, dir string) (*Restored, error) {
	path := git.CheckoutOf(dir)
	admin, _ := git.DirOf(path) // "" if it is no linked worktree
	w := git.Worktree{Path: path, Admin: admin}
	if admin == "" || !lacksStoredFolders(w) {
		return nil, nil
	}
	repo, err := inventory.Open(ctx, inventory.GitDirAt(path))
	if err != nil {
		return nil, err
	}
	done, err := s.engine.Untrim(ctx, repo, w)
	if err != nil {
		return nil, err
	}
	if len(done.Folders) > 0 {
		return untrimmedOf(ctx, w, done), nil
	}
	for _, note := range done.Notes {
		s.warn(errors.New(note))
	}
	return nil, nil
}

// restoreTrim puts the folders of one trim into its worktree, or under another folder.
func (s *Service) restoreTrim(ctx context.Context, trim *archive.Archive, to string) (*Restored, error) {
	w, found := trim.TrimmedWorktree()
	if !found {
		w = git.Worktree{Path: string(trim.Path)}
	}
	if to != "" {
		w = git.Worktree{Path: pathname.Real(to)}
	} else if !git.IsCheckout(w.Path) {
		const message = "archive %s has only dependency folders, and their worktree %s is gone"
		return nil, fault.Refused("missing", message, trim.ID, text.Tilde(w.Path)).
			Next("put them elsewhere: %s --to PATH", text.Command("restore", trim.ID))
	}
	w.Admin, _ = git.DirOf(w.Path) // "" if it is no linked worktree
	defer s.observer.Busy("Restoring", w.Path)()
	done, err := s.engine.RestoreTrim(ctx, trim, w)
	if err != nil {
		return nil, err
	}
	return untrimmedOrRefusal(ctx, w, done)
}

func untrimmedOrRefusal(ctx context.Context, w git.Worktree, done reclaim.Untrimmed) (*Restored, error) {
	if len(done.Folders) > 0 {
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
		Notes:        text.Raws(done.Notes),
		Dependencies: mapped(done.Folders, func(held archive.HeldFolder) text.Raw { return held.About().Path }),
		WasThere:     true,
	}
	if repo, err := git.Open(ctx, inventory.GitDirAt(w.Path)); err == nil {
		restored.Branch = text.OrNil(repo.BranchAt(ctx, w.Path))
		restored.Detached = restored.Branch == nil
	}
	if len(done.Folders) > 0 {
		restored.ID = done.Folders[0].Archive.ID
	}
	return restored
}
