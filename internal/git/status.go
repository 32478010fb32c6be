package git

import (
	"context"
	"fmt"
	"strings"

	"worktree-care/internal/proc"
)

// UserStatus is Status with the user's filters running, so that it agrees with `git status`.
func (c Client) UserStatus(ctx context.Context) (Status, error) { return c.forUser().Status(ctx) }

// IgnoredMatching lists the ignored files that the patterns in a file name too.
func (c Client) IgnoredMatching(ctx context.Context, patternFile string) ([]string, error) {
	named, err := c.records(ctx, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patternFile)
	if err != nil || len(named) == 0 {
		return nil, err
	}
	for i, path := range named {
		named[i] = "./" + path // or a leading colon would be pathspec magic
	}
	ignored, err := c.with("GIT_LITERAL_PATHSPECS=0").records(ctx, feed(named, "\x00"), "check-ignore", "-z", "--stdin")
	if proc.ExitedWith(err, 1) {
		return nil, nil
	}
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, "./")
	}
	return ignored, err
}

// Change is a tracked path that differs from HEAD.
type Change struct {
	Path string
	// Staged and Unstaged are the two letters of `git status --short`, '.' for no change.
	Staged, Unstaged byte
	ModeChanged      bool // on disk, against the index
	Conflict         bool
}

// Status is what `git status` finds, whatever the user has set it to show.
type Status struct {
	Changes   []Change
	Untracked []string
	Ignored   []string // the topmost paths that match a pattern
}

// Status compares HEAD, the index and the files. It does not look inside submodules.
func (c Client) Status(ctx context.Context) (Status, error) {
	// Inexact renames would need blobs that a partial clone may lack.
	records, err := c.records(ctx, nil, "status", "--porcelain=v2", "-z", "--untracked-files=all",
		"--ignored=matching", "--ignore-submodules=dirty", "--find-renames=100%")
	if err != nil {
		return Status{}, err
	}
	return parseStatus(records)
}

// parseStatus reads these records:
//
//	1 XY SUB MODE MODE MODE ID ID PATH
//	2 XY SUB MODE MODE MODE ID ID SCORE PATH, then a record with the old path
//	u XY SUB MODE MODE MODE MODE ID ID ID PATH
//	? PATH
//	! PATH
func parseStatus(records []string) (status Status, err error) {
	// The number of fields in each kind of record that describes a change.
	fieldCounts := map[string]int{"1": 8, "2": 9, "u": 10}
	for i := 0; i < len(records); i++ {
		kind, rest, _ := strings.Cut(records[i], " ")
		switch kind {
		case "#":
		case "?":
			status.Untracked = append(status.Untracked, strings.TrimSuffix(rest, "/"))
		case "!":
			status.Ignored = append(status.Ignored, strings.TrimSuffix(rest, "/"))
		default:
			f := strings.SplitN(rest, " ", fieldCounts[kind])
			if len(f) == 0 || len(f) != fieldCounts[kind] || len(f[0]) != 2 {
				return status, fmt.Errorf("git status printed %q", records[i])
			}
			status.Changes = append(status.Changes, Change{
				Path: f[len(f)-1], Staged: f[0][0], Unstaged: f[0][1], ModeChanged: f[3] != f[4], Conflict: kind == "u",
			})
			if kind == "2" {
				i++ // skip the old path
			}
		}
	}
	return status, nil
}
