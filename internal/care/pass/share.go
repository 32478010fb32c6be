package pass

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"worktree-care/internal/document"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/scope"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Deduplication is what `share` did among the checkouts that one repository has on one disk.
type Deduplication struct {
	Repository text.Raw `json:"repository"`
	Disk       text.Raw `json:"disk"`
	Supported  bool     `json:"supported"` // by its file system
	Checkouts  int      `json:"checkouts"`
	Files      int      `json:"files"`
	Skipped    int      `json:"skipped"`
	Freed      int64    `json:"freed"`
}

// ShareResponse is the response of `share`.
type ShareResponse struct {
	Shared []Deduplication `json:"shared"`
	Freed  int64           `json:"freed"`
	document.Outcome

	Scope scope.Summary `json:"-"`
}

// ShareBlocks makes the identical files of each repository's checkouts use the same blocks.
func (s *Service) ShareBlocks(ctx context.Context, all bool) (*ShareResponse, error) {
	if err := s.run.BeginActing(ctx); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, all)
	if err != nil {
		return nil, err
	}
	response := &ShareResponse{Shared: []Deduplication{}, Scope: sc.Summary()}
	problems := sc.Problems
	for _, g := range sc.Groups {
		lock, err := s.run.Dirs.Lock(ctx, shareLock(g.Repo))
		if err != nil {
			return nil, err
		}
		shared, err := s.deduplicateIn(ctx, g.Repo)
		lock.Release()
		response.Shared = append(response.Shared, shared...)
		problems = append(problems, err)
	}
	for _, shared := range response.Shared {
		response.Freed += shared.Freed
	}
	response.Outcome = document.OutcomeOf(problems...)
	return response, nil
}

func shareLock(repo *inventory.Repository) string { return "share-" + state.Key(repo.GitDir) }

// deduplicateInPass shares in the repositories that have worktreeCare.share. It returns only what freed something.
func (s *Service) deduplicateInPass(ctx context.Context, groups []inventory.Group) []Deduplication {
	var all []Deduplication
	for _, g := range groups {
		if !g.Repo.Settings.Share || ctx.Err() != nil {
			continue
		}
		lock, err := s.run.Dirs.TryLock(shareLock(g.Repo))
		if err == nil {
			var shared []Deduplication
			shared, err = s.deduplicateIn(ctx, g.Repo)
			lock.Release()
			all = append(all, shared...)
		}
		if !errors.Is(err, state.ErrBusy) && ctx.Err() == nil {
			s.run.Warn(err)
		}
	}
	return lists.Filter(all, func(shared Deduplication) bool { return shared.Freed > 0 })
}

// deduplicateIn needs the repository's shareLock.
func (s *Service) deduplicateIn(ctx context.Context, repo *inventory.Repository) ([]Deduplication, error) {
	linked, err := repo.Worktrees()
	if err != nil {
		return nil, err
	}
	defer s.run.Observer.Busy("Sharing the files of", repo.Path)()
	checkouts := scope.CheckoutsOf(repo, linked)
	byDisk := map[string][]string{}
	for _, path := range checkouts {
		if disk, err := folder.DiskOf(path); err == nil {
			byDisk[disk.Mount] = append(byDisk[disk.Mount], path)
		}
	}
	cache := state.Cache[folder.Done]{Dirs: s.run.Dirs, Name: "shared-2-" + state.Key(repo.GitDir)}
	before := cache.Read()
	done := folder.Done{}
	var all []Deduplication
	var problems []error
	for _, mount := range slices.Sorted(maps.Keys(byDisk)) {
		paths := byDisk[mount]
		sharing := Deduplication{Repository: text.Raw(repo.Path), Disk: text.Raw(mount), Checkouts: len(paths)}
		sharing.Supported = folder.CanShare(paths[0])
		if sharing.Supported {
			did, err := s.deduplicateAmong(ctx, paths, checkouts, before)
			sharing.Files = did.Files
			sharing.Skipped = did.Skipped
			sharing.Freed = did.Freed
			maps.Copy(done, did.Done)
			problems = append(problems, err)
			s.logDeduplication(ctx, sharing)
		}
		all = append(all, sharing)
	}
	if !maps.Equal(done, before) {
		cache.Write(done)
	}
	return all, errors.Join(problems...)
}

// deduplicateAmong is for those of the checkouts that are on one disk.
func (s *Service) deduplicateAmong(
	ctx context.Context, paths, checkouts []string, before folder.Done,
) (folder.Shared, error) {
	sharer := folder.NewSharer(folder.FileSystemOf(paths[0]), before)
	for _, path := range paths {
		tree, err := inventory.WalkShareable(ctx, path, checkouts)
		if ctx.Err() != nil {
			return folder.Shared{Done: before}, context.Cause(ctx)
		}
		if err != nil {
			s.run.Warn(fmt.Errorf("not all of %s can be shared: %w", text.Tilde(path), err))
		}
		if tree != nil {
			sharer.Add(path, tree)
		}
	}
	return sharer.Run(ctx)
}

func (s *Service) logDeduplication(ctx context.Context, shared Deduplication) {
	if shared.Freed == 0 {
		return
	}
	s.run.Log.Write(ctx, state.Event{
		Action:     state.Shared,
		Path:       &shared.Repository,
		Repository: &shared.Repository,
		Detail:     text.Raw(text.Count(shared.Files, "file") + " got the blocks of an identical one"),
		Freed:      shared.Freed,
		Deleted:    shared.Freed,
	})
}
