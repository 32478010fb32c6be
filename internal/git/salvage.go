package git

import (
	"context"
	"errors"

	"worktree-care/internal/proc"
)

// UnbundleWhatFits stores each object of a bundle that can be read without the commits it builds on.
// Its commits lack parents then, so c must be a scratch repository.
func (c Client) UnbundleWhatFits(ctx context.Context, path string) error {
	err := c.runOnPack(ctx, path, "unpack-objects", "-q", "-r")
	if _, exited := errors.AsType[*proc.ExitError](err); exited { // it fails over deltas whose bases are gone
		return ctx.Err()
	}
	return err
}
