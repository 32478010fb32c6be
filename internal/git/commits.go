package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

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

// Description is the author and the message of a commit.
type Description struct{ Name, Email, Date, Message string }

// DescribeCommit reads them.
func (c Client) DescribeCommit(ctx context.Context, commit OID) (Description, error) {
	out, err := c.line(ctx, nil, "rev-list", "--max-count=1", "--no-commit-header", "--date=raw",
		"--format=%an%x00%ae%x00%ad%x00%B", string(commit))
	if err != nil {
		return Description{}, fmt.Errorf("read commit %s: %w", commit, err)
	}
	fields := strings.SplitN(out, "\x00", 4)
	if len(fields) != 4 {
		return Description{}, fmt.Errorf("read commit %s: %w", commit, io.ErrUnexpectedEOF)
	}
	return Description{Name: fields[0], Email: fields[1], Date: fields[2], Message: fields[3]}, nil
}

// CommitAs is NewCommit with another author.
func (c Client) CommitAs(ctx context.Context, d Description, tree, parent OID) (OID, error) {
	asAuthor := c.with("GIT_AUTHOR_NAME="+d.Name, "GIT_AUTHOR_EMAIL="+d.Email, "GIT_AUTHOR_DATE=@"+d.Date)
	return asAuthor.NewCommit(ctx, tree, []OID{parent}, d.Message)
}

// CopyCommit is NewCommit with the author and message of another.
func (c Client) CopyCommit(ctx context.Context, original, tree, parent OID) (OID, error) {
	description, err := c.DescribeCommit(ctx, original)
	if err != nil {
		return "", err
	}
	return c.CommitAs(ctx, description, tree, parent)
}

// Draft is the text of a commit that is not stored yet.
type Draft string

// DraftCommit spells a commit that depends on its arguments alone, so that trying again adds no object.
func DraftCommit(tree OID, parents []OID, when time.Time, message string) Draft {
	var body strings.Builder
	fmt.Fprintf(&body, "tree %s\n", tree)
	for _, parent := range parents {
		fmt.Fprintf(&body, "parent %s\n", parent)
	}
	who := fmt.Sprintf("git worktree-care <> %d +0000", max(when.Unix(), 1))
	fmt.Fprintf(&body, "author %s\ncommitter %[1]s\n\n%s\n", who, message)
	return Draft(body.String())
}

// ID is the name that the commit will have.
func (d Draft) ID(format ObjectFormat) OID {
	h := format.New()
	fmt.Fprintf(h, "commit %d\x00%s", len(d), d)
	return Sum(h)
}

// WriteCommit stores one commit, spelled as DraftCommit does.
func (c Client) WriteCommit(ctx context.Context, tree OID, parents []OID, when time.Time, message string) (OID, error) {
	draft := DraftCommit(tree, parents, when, message)
	out, err := c.line(ctx, strings.NewReader(string(draft)), "hash-object", "-w", "-t", "commit", "--stdin")
	return OID(out), err
}

// WriteCommits stores commits with one git, by way of files in the folder scratch.
func (c Client) WriteCommits(ctx context.Context, scratch string, drafts []Draft) error {
	if len(drafts) == 0 {
		return nil
	}
	paths := make([]string, len(drafts))
	for i, draft := range drafts {
		path := fmt.Sprint(scratch, "/commit", i)
		if err := os.WriteFile(path, []byte(draft), 0o600); err != nil {
			return err
		}
		paths[i] = cQuote(path)
	}
	return c.run(ctx, feed(paths, "\n"), "hash-object", "-w", "-t", "commit", "--no-filters", "--stdin-paths")
}
