package git

import (
	"context"
	"regexp"
	"strings"
)

// Revert is a commit that says that it undoes another.
type Revert struct{ By, Undone OID }

// Reverts lists the reverts in a range that were not themselves reverted. One of a merge is
// listed for the tip of the branch that was merged.
func (c Client) Reverts(ctx context.Context, r Range) ([]Revert, error) {
	const phrase = "This reverts commit "
	// For each commit, newest first: NUL ID LF MESSAGE
	lines, err := c.revList(ctx, r, "--topo-order", "--fixed-strings", "--grep="+phrase,
		"--no-commit-header", "--format=%x00%H%n%B")
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	named := regexp.MustCompile(phrase + `([0-9a-f]{40,64})`)
	var reverts []Revert
	undone := map[OID]bool{}
	for record := range strings.SplitSeq(strings.Join(lines, "\n"), "\x00") {
		id, message, _ := strings.Cut(record, "\n")
		if undone[OID(id)] {
			continue
		}
		for _, match := range named.FindAllStringSubmatch(message, -1) {
			undone[OID(match[1])] = true
			reverts = append(reverts, Revert{By: OID(id), Undone: OID(match[1])})
		}
	}
	return c.withMergedTips(ctx, reverts)
}

func (c Client) withMergedTips(ctx context.Context, reverts []Revert) ([]Revert, error) {
	secondParents := make([]string, len(reverts))
	for i, revert := range reverts {
		secondParents[i] = string(revert.Undone) + "^2"
	}
	tips, err := c.Lookup(ctx, secondParents)
	for i, tip := range tips {
		if tip.ID != "" {
			reverts[i].Undone = tip.ID
		}
	}
	return reverts, err
}
