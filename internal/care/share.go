package care

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Sharing is what `share` did among the checkouts that one repository has on one disk.
type Sharing struct {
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
	Shared []Sharing `json:"shared"`
	Freed  int64     `json:"freed"`
	Outcome

	Scope Scope `json:"-"`
}

// ShareBlocks makes the identical files of each repository's checkouts use the same blocks.
func (s *Service) ShareBlocks(ctx context.Context, all bool) (*ShareResponse, error) {
	if err := s.beginActing(ctx); err != nil {
		return nil, err
	}
	sc, err := s.openScope(ctx, all)
	if err != nil {
		return nil, err
	}
	response := &ShareResponse{Shared: []Sharing{}, Scope: sc.summary()}
	problems := sc.problems
	for _, g := range sc.groups {
		lock, err := s.dirs.Lock(ctx, shareLock(g.Repo))
		if err != nil {
			return nil, err
		}
		shared, err := s.shareIn(ctx, g.Repo)
		lock.Release()
		response.Shared = append(response.Shared, shared...)
		problems = append(problems, err)
	}
	for _, shared := range response.Shared {
		response.Freed += shared.Freed
	}
	response.Outcome = OutcomeOf(problems...)
	return response, nil
}

func shareLock(repo *inventory.Repository) string { return "share-" + state.Key(repo.GitDir) }

// shareInPass shares in the repositories that have worktreeCare.share. It returns only what freed something.
func (s *Service) shareInPass(ctx context.Context, groups []inventory.Group) []Sharing {
	var all []Sharing
	for _, g := range groups {
		if !g.Repo.Settings.Share || ctx.Err() != nil {
			continue
		}
		lock, err := s.dirs.TryLock(shareLock(g.Repo))
		if err == nil {
			var shared []Sharing
			shared, err = s.shareIn(ctx, g.Repo)
			lock.Release()
			all = append(all, shared...)
		}
		if !errors.Is(err, state.ErrBusy) && ctx.Err() == nil {
			s.warn(err)
		}
	}
	return lists.Filter(all, func(shared Sharing) bool { return shared.Freed > 0 })
}

// shareIn needs the repository's shareLock.
func (s *Service) shareIn(ctx context.Context, repo *inventory.Repository) ([]Sharing, error) {
	linked, err := repo.Worktrees()
	if err != nil {
		return nil, err
	}
	defer s.observer.Busy("Sharing the files of", repo.Path)()
	checkouts := checkoutsOf(repo, linked)
	byDisk := map[string][]string{}
	for _, path := range checkouts {
		if disk, err := folder.DiskOf(path); err == nil {
			byDisk[disk.Mount] = append(byDisk[disk.Mount], path)
		}
	}
	before := s.dirs.ReadShared(repo.GitDir)
	done := folder.Done{}
	var all []Sharing
	var problems []error
	for _, mount := range slices.Sorted(maps.Keys(byDisk)) {
		paths := byDisk[mount]
		sharing := Sharing{Repository: text.Raw(repo.Path), Disk: text.Raw(mount), Checkouts: len(paths)}
		sharing.Supported = folder.CanShare(paths[0])
		if sharing.Supported {
			did, err := s.shareAmong(ctx, paths, checkouts, before)
			sharing.Files = did.Files
			sharing.Skipped = did.Skipped
			sharing.Freed = did.Freed
			maps.Copy(done, did.Done)
			problems = append(problems, err)
			s.logSharing(ctx, sharing)
		}
		all = append(all, sharing)
	}
	if !maps.Equal(done, before) {
		_ = s.dirs.WriteShared(repo.GitDir, done) // without it, the next run is only slower
	}
	return all, errors.Join(problems...)
}

// shareAmong is for those of the checkouts that are on one disk.
func (s *Service) shareAmong(
	ctx context.Context, paths, checkouts []string, before folder.Done,
) (folder.Shared, error) {
	sharer := folder.NewSharer(folder.FileSystemOf(paths[0]), before)
	for _, path := range paths {
		tree, err := inventory.WalkShareable(ctx, path, checkouts)
		if ctx.Err() != nil {
			return folder.Shared{Done: before}, context.Cause(ctx)
		}
		if err != nil {
			s.warn(fmt.Errorf("not all of %s can be shared: %w", text.Tilde(path), err))
		}
		if tree != nil {
			sharer.Add(path, tree)
		}
	}
	return sharer.Run(ctx)
}

func (s *Service) logSharing(ctx context.Context, shared Sharing) {
	if shared.Freed == 0 {
		return
	}
	s.log.Write(ctx, state.Event{
		Action:     state.Shared,
		Path:       &shared.Repository,
		Repository: &shared.Repository,
		Detail:     text.Raw(text.Count(shared.Files, "file") + " got the blocks of an identical one"),
		Freed:      shared.Freed,
		Deleted:    shared.Freed,
	})
}
