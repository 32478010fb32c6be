package git

import (
	"context"
	"fmt"
	"strings"

	"worktree-care/internal/proc"
)

// ChangeKind is git's letter for what happened to a path. Any other is an edit.
type ChangeKind string

// The kinds that make or drop a file.
const (
	Added   ChangeKind = "A"
	Deleted ChangeKind = "D"
	Retyped ChangeKind = "T"
)

// FileChange is one path that differs between two commits.
type FileChange struct {
	Path   string
	Status ChangeKind
	Raw    string // both modes and both blobs
}

// ChangedFiles compares two commits or trees.
func (c Client) ChangedFiles(ctx context.Context, from, to OID) (changes []FileChange, err error) {
	// :MODE MODE ID ID LETTER NUL PATH NUL
	records, err := c.records(ctx, nil, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames",
		"--ignore-submodules=none", string(from), string(to))
	for i := 0; i+1 < len(records); i += 2 {
		raw, path := records[i], records[i+1]
		letter := raw[strings.LastIndexByte(raw, ' ')+1:]
		changes = append(changes, FileChange{Path: path, Status: ChangeKind(letter), Raw: raw})
	}
	return changes, err
}

// CheckDiff returns what `git diff --check` finds between two commits: stray white space and conflict markers.
func (c Client) CheckDiff(ctx context.Context, from, to OID) (problems []string, err error) {
	problems, err = c.lines(ctx, nil, "diff-tree", "-r", "--check", "--no-color", "--no-ext-diff", "--no-textconv",
		string(from), string(to))
	if proc.ExitedWith(err, 2) {
		err = nil
	}
	return problems, err
}

// Patch returns the diff between two commits.
func (c Client) Patch(ctx context.Context, from, to OID) (string, error) {
	patch, err := c.bulk().job(nil, "diff-tree", "-r", "--patch", "--no-color", "--no-ext-diff", "--no-textconv",
		string(from), string(to)).Output(ctx)
	return string(patch), err
}

// DeletedBy lists the paths that any of the commits deletes.
func (c Client) DeletedBy(ctx context.Context, commits []OID) ([]string, error) {
	return c.records(ctx, feed(commits, "\n"), "diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--no-renames",
		"--name-only", "--diff-filter=D")
}

// Gitlink returns the commit that a submodule has after the change, or "" if the path is none then.
func (c FileChange) Gitlink() OID {
	// :MODE MODE ID ID LETTER
	if fields := strings.Fields(c.Raw); len(fields) == 5 && fields[1] == fmt.Sprintf("%o", ModeSubmodule) {
		return OID(fields[3])
	}
	return ""
}
