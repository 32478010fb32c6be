package git

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"worktree-care/internal/proc"
)

// Commit is a commit's place in history.
type Commit struct {
	ID      OID
	Tree    OID
	Parents []OID
	Subject string
}

// Range is the commits that are reachable from From, and not from Not.
type Range struct {
	From, Not []OID
	NotBefore OID  // nor the parents of this commit
	NotRemote bool // nor any remote-tracking ref
	NotNamed  bool // nor any branch, tag or remote-tracking ref
}

func (r Range) input() io.Reader {
	lines := make([]OID, 0, len(r.From)+len(r.Not))
	lines = append(lines, r.From...)
	for _, id := range r.Not {
		lines = append(lines, "^"+id)
	}
	if r.NotBefore != "" {
		lines = append(lines, "^"+r.NotBefore+"^@")
	}
	return feed(lines, "\n")
}

func (r Range) args(options ...string) []string {
	args := slices.Concat([]string{"rev-list"}, options, []string{"--stdin"})
	switch {
	case r.NotNamed:
		return append(args, "--not", "--branches", "--tags", "--remotes")
	case r.NotRemote:
		return append(args, "--not", "--remotes")
	}
	return args
}

func (c Client) revList(ctx context.Context, r Range, options ...string) ([]string, error) {
	notExcluded := func(id OID) bool { return !slices.Contains(r.Not, id) }
	if !slices.ContainsFunc(r.From, notExcluded) { // the range is empty, so git need not start
		return nil, nil
	}
	return c.lines(ctx, r.input(), r.args(options...)...)
}

// CommitIDs lists a range, newest first.
func (c Client) CommitIDs(ctx context.Context, r Range) ([]OID, error) {
	lines, err := c.revList(ctx, r)
	return asOIDs(lines), err
}

// FirstParents lists a range along first parents only.
func (c Client) FirstParents(ctx context.Context, r Range) ([]OID, error) {
	lines, err := c.revList(ctx, r, "--first-parent")
	return asOIDs(lines), err
}

// Commits describes a range, parents first.
func (c Client) Commits(ctx context.Context, r Range) ([]Commit, error) {
	lines, err := c.revList(ctx, r, "--topo-order", "--reverse", "--no-commit-header", "--encoding=UTF-8",
		"--format=%H %T %P%x00%s")
	var commits []Commit
	for _, line := range lines {
		ids, subject, _ := strings.Cut(line, "\x00")
		if f := asOIDs(strings.Fields(ids)); len(f) >= 2 {
			commits = append(commits, Commit{ID: f[0], Tree: f[1], Parents: f[2:], Subject: subject})
		}
	}
	return commits, err
}

// DiskUsage returns the bytes that the objects of a range take.
func (c Client) DiskUsage(ctx context.Context, r Range) (int64, error) {
	lines, err := c.revList(ctx, r, "--objects", "--missing=allow-any", "--disk-usage")
	if err != nil || len(lines) == 0 {
		return 0, err
	}
	return strconv.ParseInt(lines[0], 10, 64)
}

// Whole reports whether every object of a range is there, or is promised by a partial clone's remote.
func (c Client) Whole(ctx context.Context, r Range) (bool, error) {
	_, err := c.revList(ctx, r, "--objects", "--quiet", "--missing=allow-promisor")
	if proc.ExitedWith(err, 128) {
		return false, nil
	}
	return err == nil, err
}

// IsAncestor reports whether commit is tip or comes before it.
func (c Client) IsAncestor(ctx context.Context, commit, tip OID) (bool, error) {
	if commit == tip {
		return true, nil
	}
	return c.yesOrNo(ctx, "merge-base", "--is-ancestor", string(commit), string(tip))
}

// ForkPoint returns the newest commit that head shares with any of the others, or "".
func (c Client) ForkPoint(ctx context.Context, head OID, others ...OID) (OID, error) {
	return c.mergeBase(ctx, []string{"merge-base", string(head)}, others)
}

// CommonAncestor returns the newest commit that all the commits share, or "".
func (c Client) CommonAncestor(ctx context.Context, commits []OID) (OID, error) {
	if len(commits) == 1 {
		return commits[0], nil
	}
	return c.mergeBase(ctx, []string{"merge-base", "--octopus"}, commits)
}

func (c Client) mergeBase(ctx context.Context, args []string, commits []OID) (OID, error) {
	for _, id := range commits {
		args = append(args, string(id))
	}
	out, err := c.line(ctx, nil, args...)
	if proc.ExitedWith(err, 1) {
		return "", nil
	}
	return OID(out), err
}

// HasUnpublished reports whether any ref or reflog of the repository holds a commit that
// no remote-tracking ref or tag does.
func (c Client) HasUnpublished(ctx context.Context) (bool, error) {
	out, err := c.line(ctx, nil, "rev-list", "--max-count=1", "--all", "--reflog", "--not", "--remotes", "--tags")
	return out != "", err
}

// FirstParentsTouching is FirstParents for the commits that change one of the paths, oldest first.
func (c Client) FirstParentsTouching(ctx context.Context, r Range, paths []string) ([]OID, error) {
	args := slices.Concat(r.args("--first-parent", "--reverse"), []string{"--"}, paths)
	lines, err := c.lines(ctx, r.input(), args...)
	return asOIDs(lines), err
}
