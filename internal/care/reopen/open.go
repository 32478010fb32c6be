package reopen

import (
	"context"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/lookup"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// OpenRequest names a worktree that may have been reclaimed, or a folder inside it.
type OpenRequest struct {
	lookup.Named
	Command Command
}

// OpenResponse says where the worktree is.
type OpenResponse struct {
	CommandResult
	Path     text.Raw  `json:"path"`
	Restored *Restored `json:"restored"`
	Missing
}

// Open restores a worktree if it was reclaimed, and runs the command there under a lease.
func (s *Service) Open(ctx context.Context, request OpenRequest) (*OpenResponse, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, request.All)
	if err != nil {
		return nil, err
	}
	path, from, err := s.locate(ctx, sc, request.Worktree)
	if err != nil {
		return nil, err
	}
	lease := OwnLease("open", path)
	defer s.EndLease(ctx, lease)
	restored, err := s.startSession(ctx, lease, from)
	if err != nil {
		return nil, err
	}
	if err := checkOpened(ctx, path, from, restored); err != nil {
		return nil, err
	}
	response := &OpenResponse{Path: text.Raw(path), Restored: restored, Missing: missingIn(path)}
	if !request.Command.IsGiven() {
		return response, nil
	}

	var env []string
	if record := recordAt(path); record != nil {
		exclusive, err := s.LeaseForCommand(ctx, "open", record.Record)
		if err != nil {
			return nil, err
		}
		defer s.EndLease(ctx, exclusive)
		env = ManagedEnv(record.Record, exclusive)
	}
	response.CommandResult = Run(request.Command.In(path, env...))
	return response, nil
}

// locate returns the path of a worktree that may have been reclaimed, and its archive if it is known only by that.
func (s *Service) locate(ctx context.Context, sc scope.Scope, name string) (string, *archive.Archive, error) {
	t, err := s.finder.Find(ctx, sc, name)
	if !fault.Is(err, archive.NotFound) {
		return t.Path(), nil, err
	}
	stored := s.archives.List(ctx, sc)
	found, err := stored.Find(name, sc.Within())
	if err == nil {
		return string(found.Path), found, nil
	}
	if !fault.Is(err, archive.NotFound) {
		return "", nil, err
	}
	// It may be a folder inside a worktree, which is archived or there.
	found = stored.ArchiveAround(pathname.Real(name))
	if found != nil && !git.IsCheckout(string(found.Path)) {
		return string(found.Path), found, nil
	}
	t, err = s.finder.FindOrHere(ctx, sc, name)
	return t.Path(), nil, s.archives.ExplainNotFound(ctx, sc, err)
}

// checkOpened makes sure that what is at path now is the worktree that was meant.
func checkOpened(ctx context.Context, path string, from *archive.Archive, restored *Restored) error {
	if !git.IsCheckout(path) {
		refusal := fault.Refused("missing", "%s holds no worktree, and none can be restored there", text.Tilde(path))
		if from != nil {
			return refusal.Next("restore it elsewhere: %s --to PATH", text.Command("restore", from.ID))
		}
		return refusal.Next("see why: %s", text.Command("status", path))
	}
	if from != nil && (restored == nil || restored.WasThere) && !isWorktreeOf(ctx, from) {
		return reclaim.Occupied(from, path)
	}
	return nil
}

// isWorktreeOf reports whether the checkout at the archive's path is on its branch, or was restored from it.
func isWorktreeOf(ctx context.Context, a *archive.Archive) bool {
	path := string(a.Path)
	repo, err := git.Open(ctx, search.GitDirAt(path))
	if err != nil {
		return false
	}
	admin, _ := git.DirOf(path) // "" for a main worktree
	restored := slices.Contains(trimnote.RestoredFrom(admin), a.ID)
	branch := repo.BranchAt(ctx, path)
	if branch == "" { // as after a restore whose branch had moved
		return restored
	}
	return branch == string(a.Branch) && (restored || repo.GitDir == string(a.GitDir))
}

// recordAt returns the sound record of the worktree at path, or nil.
func recordAt(path string) *task.Managed {
	admin, err := git.DirOf(path)
	if err != nil {
		return nil
	}
	records := task.Store{GitDir: search.GitDirAt(path)}
	record := records.Get(task.RecordIDOf(git.Worktree{Admin: admin}))
	if record == nil || record.Err != nil {
		return nil
	}
	return record
}
