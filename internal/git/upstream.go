package git

import (
	"context"
	"strings"
)

// RemoteBranch is a branch of a remote, as it was at the last fetch.
type RemoteBranch struct {
	Remote, Branch string
	Commit         OID
}

// Name is what users call it, such as "origin/topic".
func (b RemoteBranch) Name() string { return b.Remote + "/" + b.Branch }

// Ref is its full name.
func (b RemoteBranch) Ref() string { return RemotePrefix + b.Name() }

// RemoteBranches picks the branches of the configured remotes out of refs, in no order.
func (c Client) RemoteBranches(refs Refs) (found []RemoteBranch) {
	for _, remote := range c.Config.Subsections("remote") {
		for name, ref := range refs {
			if branch, ok := strings.CutPrefix(name, RemotePrefix+remote+"/"); ok && ref.Target == "" {
				found = append(found, RemoteBranch{Remote: remote, Branch: branch, Commit: ref.Commit})
			}
		}
	}
	return found
}

// Upstream returns the full name of the ref that an existing branch follows, or "".
func (c Client) Upstream(ctx context.Context, branch string) (string, error) {
	return c.line(ctx, nil, "for-each-ref", "--count=1", "--format=%(upstream)", BranchPrefix+branch)
}

// SetUpstream makes a branch follow the ref with that full name.
func (c Client) SetUpstream(ctx context.Context, branch, ref string) error {
	return c.run(ctx, nil, "branch", "--quiet", "--set-upstream-to="+ref, "--", branch)
}
