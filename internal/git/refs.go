package git

import (
	"context"
	"strings"

	"worktree-care/internal/proc"
)

// Prefixes of full ref names.
const (
	BranchPrefix = "refs/heads/"
	RemotePrefix = "refs/remotes/"
)

// Ref is the value of a ref.
type Ref struct {
	Commit OID
	Target string // set for a symbolic ref
}

// Refs maps full names to values.
type Refs map[string]Ref

// Refs lists the refs under the given prefixes.
func (c Client) Refs(ctx context.Context, prefixes ...string) (Refs, error) {
	args := append([]string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)"}, prefixes...)
	lines, err := c.lines(ctx, nil, args...)
	refs := Refs{}
	for _, line := range lines {
		if f := strings.SplitN(line, " ", 3); len(f) == 3 {
			refs[f[1]] = Ref{Commit: OID(f[0]), Target: f[2]}
		}
	}
	return refs, err
}

// Resolve returns the object that a revision names, or "" if there is none.
func (c Client) Resolve(ctx context.Context, revision string) (OID, error) {
	out, err := c.line(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if proc.ExitedWith(err, 1) {
		return "", nil
	}
	return OID(out), err
}

// SetRefs points refs at objects, all or none.
func (c Client) SetRefs(ctx context.Context, refs map[string]OID) error {
	var commands []string
	for name, id := range refs {
		commands = append(commands, "update "+name+"\x00"+string(id)+"\x00")
	}
	return c.run(ctx, feed(commands, "\x00"), "update-ref", "--no-deref", "-z", "--stdin")
}

// DeleteRefs deletes refs whatever their values.
func (c Client) DeleteRefs(ctx context.Context, names []string) error {
	var commands []string
	for _, name := range names {
		commands = append(commands, "delete "+name+"\x00")
	}
	return c.run(ctx, feed(commands, "\x00"), "update-ref", "--no-deref", "-z", "--stdin")
}

// RenameRefs gives each ref its new name, all or none, unless one of them has moved.
func (c Client) RenameRefs(ctx context.Context, refs Refs, newName func(string) string) error {
	var commands []string
	for name, ref := range refs {
		value := string(ref.Commit)
		commands = append(commands, "update "+newName(name)+"\x00"+value+"\x00", "delete "+name+"\x00"+value)
	}
	return c.run(ctx, feed(commands, "\x00"), "update-ref", "--no-deref", "-z", "--stdin")
}

// MoveBranch moves a branch only if it is still at from. An empty from makes it; an empty to deletes it.
func (c Client) MoveBranch(ctx context.Context, branch string, from, to OID, why string) error {
	if to == "" {
		return c.run(ctx, nil, "update-ref", "--no-deref", "-d", BranchPrefix+branch, string(from))
	}
	return c.run(ctx, nil, "update-ref", "--create-reflog", "-m", why, BranchPrefix+branch, string(to), string(from))
}

// SetHead changes what the client's worktree has checked out, and none of its files.
func (c Client) SetHead(ctx context.Context, head Head, why string) error {
	if head.Branch != "" {
		return c.run(ctx, nil, "symbolic-ref", "HEAD", BranchPrefix+head.Branch)
	}
	return c.run(ctx, nil, "update-ref", "--no-deref", "-m", why, "HEAD", string(head.Commit))
}

// ValidBranch reports whether name can be a new branch's, and means nothing else to git.
func ValidBranch(ctx context.Context, name string) (bool, error) {
	if strings.HasPrefix(name, "-") || name == "HEAD" || name == "@" {
		return false, nil
	}
	return Client{Timeout: DefaultTimeout}.yesOrNo(ctx, "check-ref-format", BranchPrefix+name)
}

// RemoteTipsContaining returns the tips of the remote-tracking refs that reach a commit.
func (c Client) RemoteTipsContaining(ctx context.Context, commit OID) ([]OID, error) {
	lines, err := c.lines(ctx, nil, "for-each-ref", "--format=%(objectname)", "--contains="+string(commit), RemotePrefix)
	return asOIDs(lines), err
}

// RefsWith lists the refs under some prefixes, or all, that have a commit in their history.
func (c Client) RefsWith(ctx context.Context, commit OID, prefixes ...string) ([]OID, error) {
	args := append([]string{"for-each-ref", "--format=%(objectname)", "--contains=" + string(commit)}, prefixes...)
	lines, err := c.lines(ctx, nil, args...)
	return asOIDs(lines), err
}
