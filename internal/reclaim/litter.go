package reclaim

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"worktree-care/internal/agent"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
)

// removeEmptiedFolders takes the folders that an agent made around a worktree which is gone, such as Codex's
// worktrees/1a2b. The agent's own folder of worktrees stays. So does whatever fails, since it holds nothing.
func (e *Engine) removeEmptiedFolders(ctx context.Context, entry journalEntry) {
	repository := git.PathOf(string(entry.GitDir))
	homes := slices.Concat(agent.WorktreeFolders(e.dirs), agent.WorktreeFoldersOf(repository))
	for i, home := range homes {
		homes[i] = pathname.Real(home)
	}
	for dir := filepath.Dir(string(entry.Path)); isBeneathAny(dir, homes); dir = filepath.Dir(dir) {
		if !e.removeIfEmpty(ctx, entry, dir) {
			return
		}
	}
}

func isBeneathAny(dir string, homes []string) bool {
	isAbove := func(home string) bool { return pathname.Within(dir, home) }
	return !slices.Contains(homes, dir) && slices.ContainsFunc(homes, isAbove)
}

// removeIfEmpty counts a folder with only desktop litter as empty, and leaves one that is in use.
func (e *Engine) removeIfEmpty(ctx context.Context, entry journalEntry, dir string) (gone bool) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !known.IsDesktopLitter(entry.Name()) {
			return false
		}
	}
	repo, err := entry.openRepository(ctx)
	if err != nil || e.checkUnused(ctx, repo, policy.Pass, dir) != nil {
		return false
	}
	failpoint.Reached("emptied folder")
	for _, entry := range entries {
		_ = os.Remove(filepath.Join(dir, entry.Name())) // if it stays, so does the folder
	}
	return syscall.Rmdir(dir) == nil
}
