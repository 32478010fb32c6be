package git

import (
	"context"
	"path/filepath"
	"strings"

	"worktree-care/internal/fileio"
)

// HasOwnCommits reports whether a clone shows a commit that did not come from its remote, and never went there.
func (c Client) HasOwnCommits(ctx context.Context) (bool, error) {
	// Installers often fetch one commit by its id, which then only FETCH_HEAD vouches for.
	unfetched, err := c.line(ctx, nil, "rev-list", "--max-count=1", "--ignore-missing", "--all", "--reflog",
		"--not", "--remotes", "--tags", "FETCH_HEAD", "--")
	if err != nil || unfetched != "" {
		return unfetched != "", err
	}
	// A tag vouches for nothing that was committed here.
	log, err := c.HeadLog(ctx)
	if err != nil {
		return false, err
	}
	var madeHere []OID
	for _, entry := range log {
		if strings.HasPrefix(entry.Message, "commit") {
			madeHere = append(madeHere, entry.Commit)
		}
	}
	if len(madeHere) == 0 {
		return false, nil
	}
	unpushed, err := c.CommitIDs(ctx, Range{From: madeHere, NotRemote: true})
	return len(unpushed) > 0, err
}

// HasOwnRefs is HasOwnCommits for a bare clone, which has no remote-tracking refs and no reflog.
// Cloning packs the refs, and a fetch lists what it got, so any other loose ref was pushed into it.
func (c Client) HasOwnRefs(ctx context.Context) (bool, error) {
	refs, err := c.Refs(ctx, "refs/")
	if err != nil {
		return false, err
	}
	if len(c.Config.Subsections("remote")) == 0 {
		return len(refs) > 0, nil
	}
	fetched, _ := fileio.ReadFile(filepath.Join(c.GitDir, "FETCH_HEAD"), MaxList) // absent until the first fetch
	for name, ref := range refs {
		isLoose := fileio.Exists(filepath.Join(c.GitDir, name))
		if isLoose && strings.HasPrefix(name, BranchPrefix) && !strings.Contains(string(fetched), string(ref.Commit)) {
			return true, nil
		}
	}
	return false, nil
}
