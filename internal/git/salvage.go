package git

import (
	"bufio"
	"context"
	"errors"
	"os"

	"worktree-care/internal/proc"
)

// UnbundleWhatFits stores each object of a bundle that can be read without the commits it builds on.
// Its commits lack parents then, so c must be a scratch repository.
func (c Client) UnbundleWhatFits(ctx context.Context, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	pack := bufio.NewReader(f)
	if _, err := readBundleHeader(pack); err != nil {
		return err
	}
	err = c.bulk().run(ctx, pack, "unpack-objects", "-q", "-r")
	if _, exited := errors.AsType[*proc.ExitError](err); exited { // over deltas whose bases are gone
		return ctx.Err()
	}
	return err
}

// ReadTree makes the index that of a commit, and touches no file.
func (c Client) ReadTree(ctx context.Context, commit OID) error {
	return c.run(ctx, nil, "read-tree", string(commit))
}
