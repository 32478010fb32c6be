package archive

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/inventory/known"
)

// InstallFor returns the folders of the archive that make up one whole install with that recipe, or nil.
func (a *Archive) InstallFor(recipe string) []StoredDependency {
	var install []StoredDependency
	for _, held := range a.Folders() {
		if held.About().Recipe == recipe && held.About().IsWhole() {
			install = append(install, held)
		}
	}
	if a.Partial || len(install) == 0 || len(install) != install[0].About().RecipeFolders {
		return nil
	}
	return install
}

// BuildForAnother is Build for a worktree that the folder was not installed in. All entries get one mtime.
// It leaves out the caches that tools keep at the folder's top, and returns their paths in the worktree.
func (h StoredDependency) BuildForAnother(
	ctx context.Context, dir string, modified time.Time,
) (caches []string, err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	b, err := folder.NewBuilder(dir)
	if err != nil {
		return nil, err
	}
	err = h.Entries(ctx, func(e folder.Entry, content io.Reader) error {
		top, _, isBeneath := strings.Cut(e.Path, "/")
		if !known.IsToolCache(top) {
			e.Modified = modified
			return b.Add(e, content)
		}
		if !isBeneath {
			caches = append(caches, h.Path()+"/"+top)
		}
		return nil
	})
	closeErr := b.Close()
	return caches, errors.Join(err, closeErr)
}
