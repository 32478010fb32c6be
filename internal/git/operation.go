package git

import (
	"context"
	"os"
	"path/filepath"
)

// Operation names the unfinished work in the client's git folder, or returns "".
func (c Client) Operation(ctx context.Context) (string, error) {
	marked := OperationIn(c.GitDir)
	if marked != "" && marked != IndexLocked { // a lock may be stale, and must not hide what follows
		return marked, nil
	}
	if c.RefFormat() == Reftable { // which keeps these two as refs, not as files
		for ref, name := range map[string]string{"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"} {
			if id, err := c.WithoutFiles().Resolve(ctx, ref); err != nil || id != "" {
				return name, err
			}
		}
	}
	return marked, nil
}

// IndexLocked is the operation of a git command that is writing the index, or died doing so.
const IndexLocked = "index update"

// OperationIn names the unfinished work that the files of a git folder show, or returns "".
func OperationIn(gitDir string) string {
	for _, marker := range []struct{ file, operation string }{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick"}, {"BISECT_LOG", "bisect"}, {"index.lock", IndexLocked},
	} {
		if _, err := os.Lstat(filepath.Join(gitDir, marker.file)); err == nil {
			return marker.operation
		}
	}
	return ""
}
