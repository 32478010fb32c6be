package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"worktree-care/internal/proc"
)

// Merge is the outcome of merging two commits in memory.
type Merge struct {
	Tree      OID
	Clean     bool // the tree alone does not tell: after some conflicts it equals one side's
	Conflicts []string
}

// MergeTree merges theirs into ours. It writes objects, so call it on a Scratch to only look.
func (c Client) MergeTree(ctx context.Context, ours, theirs OID) (Merge, error) {
	f, err := c.records(ctx, nil, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages",
		"--allow-unrelated-histories", string(ours), string(theirs))
	if err != nil && !proc.ExitedWith(err, 1) {
		return Merge{}, err
	}
	if len(f) == 0 || !OID(f[0]).Valid() {
		return Merge{}, fmt.Errorf("git merge-tree gave no tree: %w", err)
	}
	return Merge{Tree: OID(f[0]), Clean: err == nil, Conflicts: f[1:]}, nil
}

// MergeTrees does many merges of {ours, theirs}. One that git cannot do has the zero Merge,
// and its error is returned with the others' outcomes.
func (c Client) MergeTrees(ctx context.Context, pairs [][2]OID) (merges []Merge, failure error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	lines := make([]OID, len(pairs))
	for i, pair := range pairs {
		lines[i] = pair[0] + " " + pair[1]
	}
	records, err := c.records(ctx, feed(lines, "\n"), "merge-tree", "--stdin", "--name-only", "--no-messages",
		"--allow-unrelated-histories")
	merges = parseMerges(records)
	if err == nil && len(merges) == len(pairs) {
		return merges, nil
	}
	if _, exited := errors.AsType[*proc.ExitError](err); err != nil && !exited {
		return make([]Merge, len(pairs)), err
	}
	// Git 2.38 has no --stdin, and in later ones a single bad pair ends the batch.
	merges = make([]Merge, len(pairs))
	for i, pair := range pairs {
		if merges[i], err = c.MergeTree(ctx, pair[0], pair[1]); err != nil {
			failure = err
		}
	}
	return merges, failure
}

// parseMerges reads, for each merge, the records CLEAN, TREE, any conflicted PATHs, and an empty one.
func parseMerges(f []string) (merges []Merge) {
	for len(f) >= 3 && OID(f[1]).Valid() {
		end := slices.Index(f, "")
		if end < 2 {
			break
		}
		merges = append(merges, Merge{Clean: f[0] == "1", Tree: OID(f[1]), Conflicts: f[2:end]})
		f = f[end+1:]
	}
	return merges
}

// AsIfMerged returns a commit with the files of target that also descends from the others, so that a merge with it
// brings only what came after those. With no others, that is target.
func (c Client) AsIfMerged(ctx context.Context, target OID, others []OID) (OID, error) {
	if len(others) == 0 {
		return target, nil
	}
	tree, err := c.Resolve(ctx, string(target)+"^{tree}")
	if err != nil {
		return "", err
	}
	// Git's walks trust that no commit is older than its parents, and break ties by dates, so this one never changes.
	late := time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC)
	return c.WriteCommit(ctx, tree, append([]OID{target}, others...), late, "as if merged")
}
