package git

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"worktree-care/internal/proc"
)

// forUser returns a client for work on files that the user asked for by name. Their filters and
// their history apply; hooks stay off, since a tracked file may be one.
func (c Client) forUser() Client {
	settings := slices.Concat(noHelpers, c.hooksOff(), []Setting{{Key: "submodule.recurse", Value: "false"}})
	return c.bulk().with(parameters(settings), "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true")
}

// ValidBranch reports whether name can be a new branch's, and means nothing else to git.
func ValidBranch(ctx context.Context, name string) (bool, error) {
	if strings.HasPrefix(name, "-") || name == "HEAD" || name == "@" {
		return false, nil
	}
	return Client{Timeout: DefaultTimeout}.holds(ctx, "check-ref-format", BranchPrefix+name)
}

// AddWorktree registers a worktree at path, locked with the reason, and writes none of its files.
func (c Client) AddWorktree(ctx context.Context, path string, head Head, lockReason string) error {
	args := []string{"worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", lockReason}
	if head.Branch == "" {
		return c.run(ctx, nil, append(args, "--detach", "--", path, string(head.Commit))...)
	}
	return c.run(ctx, nil, append(args, "--", path, head.Branch)...)
}

// CheckOutHead fills the index and the files of a worktree that has neither.
func (c Client) CheckOutHead(ctx context.Context) error {
	return c.forUser().run(ctx, nil, "read-tree", "--reset", "-u", "HEAD")
}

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

// UserStatus is Status with the user's filters running, so that it agrees with `git status`.
func (c Client) UserStatus(ctx context.Context) (Status, error) { return c.forUser().Status(ctx) }

// IndexIs reports whether the index holds exactly the commit's tree.
func (c Client) IndexIs(ctx context.Context, commit OID) (bool, error) {
	return c.holds(ctx, "diff-index", "--cached", "--quiet", string(commit), "--")
}

// MoveFiles takes the index and the files from one commit to another. It refuses to lose an
// edit or an untracked file, but not an ignored one.
func (c Client) MoveFiles(ctx context.Context, from, to OID) error {
	if err := c.forUser().run(ctx, nil, "update-index", "-q", "--refresh"); err != nil {
		return err
	}
	return c.forUser().run(ctx, nil, "read-tree", "-m", "-u", string(from), string(to))
}

// NewCommit stores a commit by the user, signed if their config says so.
func (c Client) NewCommit(ctx context.Context, tree OID, parents []OID, message string) (OID, error) {
	args := []string{"commit-tree", string(tree)}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	if c.Config.Bool("commit.gpgSign", false) {
		args = append(args, "-S")
	}
	out, err := c.forUser().line(ctx, strings.NewReader(message), args...)
	return OID(out), err
}

// CopyCommit is NewCommit with the author and message of another.
func (c Client) CopyCommit(ctx context.Context, original, tree, parent OID) (OID, error) {
	out, err := c.line(ctx, nil, "rev-list", "--max-count=1", "--no-commit-header", "--date=raw", "--format=%an%x00%ae%x00%ad%x00%B", string(original))
	f := strings.SplitN(out, "\x00", 4)
	if err != nil || len(f) != 4 {
		return "", fmt.Errorf("read commit %s: %w", original, cmp.Or(err, io.ErrUnexpectedEOF))
	}
	return c.with("GIT_AUTHOR_NAME="+f[0], "GIT_AUTHOR_EMAIL="+f[1], "GIT_AUTHOR_DATE=@"+f[2]).NewCommit(ctx, tree, []OID{parent}, f[3])
}

// Rebase replays the client's branch onto a commit, whatever the user's rebase.* settings would add to that.
func (c Client) Rebase(ctx context.Context, onto OID) error {
	return c.forUser().run(ctx, nil, "rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash", "--no-update-refs", "--no-fork-point", "--no-rerere-autoupdate", string(onto))
}

// ContinueRebase goes on after conflicts were resolved.
func (c Client) ContinueRebase(ctx context.Context) error {
	return c.forUser().run(ctx, nil, "rebase", "--continue")
}

// AbortRebase gives the branch back as it was.
func (c Client) AbortRebase(ctx context.Context) error {
	return c.forUser().run(ctx, nil, "rebase", "--abort")
}

// RebaseEnds returns the commit that the rebase under way in a git folder builds on, and the HEAD that it began with.
func RebaseEnds(gitDir string) (onto, original OID) {
	read := func(name string) OID {
		data, err := os.ReadFile(gitDir + "/rebase-merge/" + name)
		if err != nil {
			data, _ = os.ReadFile(gitDir + "/rebase-apply/" + name)
		}
		return OID(strings.TrimSpace(string(data)))
	}
	return read("onto"), read("orig-head")
}

// CheckOutIndex writes the index's files into an empty worktree.
func (c Client) CheckOutIndex(ctx context.Context) error {
	return c.forUser().run(ctx, nil, "checkout-index", "--all")
}
