package git

import (
	"context"
	"io"
	"strings"

	"worktree-care/internal/proc"
)

// FileChange is one path that differs between two commits.
type FileChange struct {
	Path   string
	Status string // A, D, M or T
	Raw    string // both modes and both blobs
}

// ChangedFiles compares two commits or trees.
func (c Client) ChangedFiles(ctx context.Context, from, to OID) (changes []FileChange, err error) {
	// :MODE MODE ID ID LETTER NUL PATH NUL
	f, err := c.records(ctx, nil, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", string(from), string(to))
	for i := 0; i+1 < len(f); i += 2 {
		changes = append(changes, FileChange{Path: f[i+1], Status: f[i][strings.LastIndexByte(f[i], ' ')+1:], Raw: f[i]})
	}
	return changes, err
}

// CheckDiff returns what `git diff --check` finds between two commits: stray white space and conflict markers.
func (c Client) CheckDiff(ctx context.Context, from, to OID) (problems []string, err error) {
	problems, err = c.lines(ctx, nil, "diff-tree", "-r", "--check", "--no-color", "--no-ext-diff", "--no-textconv", string(from), string(to))
	if proc.ExitedWith(err, 2) {
		err = nil
	}
	return problems, err
}

// Patch streams the diff between two commits.
func (c Client) Patch(ctx context.Context, from, to OID, read func(io.Reader) error) error {
	return c.bulk().job(nil, "diff-tree", "-r", "--patch", "--no-color", "--no-ext-diff", "--no-textconv", string(from), string(to)).Stream(ctx, read)
}
