package archive

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// Erase deletes the archive in dir, whole or half written, and its refs if repo is not nil.
// The large parts go first, since deleting a ref needs room; the manifest goes last, so that
// an archive which could not be erased is still seen.
func Erase(ctx context.Context, repo *git.Repo, dir string) error {
	if !IsID(filepath.Base(dir)) {
		return fmt.Errorf("%s is not the folder of an archive", dir)
	}
	if err := releasePieces(dir); err != nil {
		return err
	}
	// If one part cannot go, the others still free their space.
	var problems []error
	parts, _ := fileio.List(dir, "") // the last step reports a folder that cannot be read
	for _, part := range parts {
		if name := filepath.Base(part); name != manifestName && name != erasedName {
			problems = append(problems, folder.Discard(ctx, part))
		}
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if repo != nil {
		if err := DropRefs(ctx, repo, filepath.Base(dir)); err != nil {
			return err
		}
	}
	return folder.Discard(ctx, dir)
}
