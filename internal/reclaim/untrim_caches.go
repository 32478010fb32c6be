package reclaim

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
)

// cachesDir is where the caches that tools left in a dependency folder's place are, while the folder moves in.
func (j journalEntry) cachesDir(i int) string { return j.stagingDir() + "-caches-" + strconv.Itoa(i) }

// moveCachesAside clears the place of a part, and makes room for those caches in the staged folder.
func (j journalEntry) moveCachesAside(ctx context.Context, i int, staged string) error {
	place := j.part(i)
	if !fileio.Exists(place) {
		return nil
	}
	if !known.LacksInstall(place) {
		return errPlaceTaken
	}
	if err := folder.RenameReadOnly(place, j.cachesDir(i)); err != nil {
		return err
	}
	if !known.LacksInstallAs(j.cachesDir(i), filepath.Base(place)) { // an installer has just begun
		return errPlaceTaken
	}
	return dropOutdated(ctx, staged, j.cachesDir(i))
}

// dropOutdated deletes each entry of the staged folder that the newer one has too. The archive keeps it.
func dropOutdated(ctx context.Context, staged, newer string) error {
	entries, err := os.ReadDir(newer)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		old := filepath.Join(staged, entry.Name())
		info, err := os.Lstat(old)
		switch {
		case err != nil:
			continue
		case info.IsDir() && entry.IsDir():
			err = dropOutdated(ctx, old, filepath.Join(newer, entry.Name()))
		case info.IsDir():
			err = folder.Discard(ctx, old)
		default:
			err = os.Remove(old)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finishUnpacking moves any caches back, whether or not the folder has arrived, and deletes what is staged.
func finishUnpacking(ctx context.Context, entry journalEntry) error {
	for i := range entry.Parts {
		if !fileio.Exists(entry.cachesDir(i)) {
			continue
		}
		if err := folder.Merge(entry.cachesDir(i), entry.part(i), olderSuffix()); err != nil {
			return err
		}
	}
	return folder.Discard(ctx, entry.stagingDir())
}
