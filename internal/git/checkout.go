package git

import (
	"context"
	"os"
	"path/filepath"

	"worktree-care/internal/fileio"
)

// IsCheckout reports whether dir has a .git, sound or not.
func IsCheckout(dir string) bool { return fileio.Exists(dir + "/.git") }

// CheckoutOf returns the nearest folder at or above dir that has a .git, or else dir.
func CheckoutOf(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if IsCheckout(top) {
			return top
		}
	}
	return dir
}

// CheckOutHead fills the index and the files of a worktree that has neither.
// The index appears only once the files are on disk.
func (c Client) CheckOutHead(ctx context.Context) error {
	index := filepath.Join(c.GitDir, IndexName)
	draft := index + ".new"
	if err := c.forUser().run(ctx, nil, "read-tree", "--index-output="+draft, "--reset", "-u", "HEAD"); err != nil {
		return err
	}
	if err := fileio.Barrier(c.WorkTree, c.GitDir); err != nil {
		return err
	}
	return os.Rename(draft, index)
}

// CheckOutIndex writes the index's files into an empty worktree.
func (c Client) CheckOutIndex(ctx context.Context) error {
	return c.forUser().run(ctx, nil, "checkout-index", "--all")
}

// MoveFiles takes the index and the files from one commit to another. It refuses to lose an
// edit or an untracked file, but not an ignored one.
func (c Client) MoveFiles(ctx context.Context, from, to OID) error {
	if err := c.forUser().run(ctx, nil, "update-index", "-q", "--refresh"); err != nil {
		return err
	}
	return c.forUser().run(ctx, nil, "read-tree", "-m", "-u", string(from), string(to))
}

// CheckOut writes files into the empty folder dir, through the user's filters.
// It works in a new index file at indexFile.
func (r *Repo) CheckOut(ctx context.Context, indexFile, dir string, files []Entry) error {
	c := r.bulk().withIndex(indexFile, nil)
	c.WorkTree = dir
	if err := c.editIndex(ctx, files); err != nil {
		return err
	}
	return c.run(ctx, nil, "checkout-index", "--all")
}
