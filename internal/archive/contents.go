package archive

import (
	"context"
	"io"

	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
)

// StoredFiles lists the files of the worktree whose bytes are in the archive rather than in git.
func (a *Archive) StoredFiles(ctx context.Context) (paths []string, err error) {
	err = a.Entries(ctx, func(area Area, e folder.Entry, _ io.Reader) error {
		if area == InWorktree && e.Type() != unix.S_IFDIR && e.Path != ".git" {
			paths = append(paths, e.Path)
		}
		return nil
	})
	if err != nil && ctx.Err() == nil {
		err = damaged(a.Dir, filesName, err)
	}
	return paths, err
}
