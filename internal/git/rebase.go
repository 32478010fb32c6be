package git

import (
	"context"
	"strings"

	"worktree-care/internal/fileio"
)

// Rebase replays onto a commit those of the client's branch that upstream lacks, whatever the user's rebase.* settings
// would add to that. None is skipped for its patch alone, since it may do again what has been undone.
func (c Client) Rebase(ctx context.Context, onto, upstream OID) error {
	return c.forUser().run(ctx, nil, "rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash",
		"--no-update-refs", "--no-fork-point", "--no-rerere-autoupdate", "--reapply-cherry-picks",
		"--onto", string(onto), string(upstream))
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
		data, err := fileio.ReadFile(gitDir+"/rebase-merge/"+name, maxLinkFile)
		if err != nil {
			data, _ = fileio.ReadFile(gitDir+"/rebase-apply/"+name, maxLinkFile)
		}
		return OID(strings.TrimSpace(string(data)))
	}
	return read("onto"), read("orig-head")
}
