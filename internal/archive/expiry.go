package archive

import (
	"context"
	"errors"
	"slices"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
)

// Dated is an archive with how long it has to live, as things stand now.
type Dated struct {
	*Archive
	Repo    *git.Repo // nil if it cannot be opened
	Sole    bool      // it holds the only copy of something
	Expires time.Time // zero for never
}

// Expired reports whether its time is up.
func (d Dated) Expired(now time.Time) bool { return !d.Expires.IsZero() && !d.Expires.After(now) }

// Date works out when archives expire, each by its repository's config.
func Date(ctx context.Context, archives []*Archive) []Dated {
	dated := make([]Dated, len(archives))
	byRepo := map[string][]*Dated{}
	for i, a := range archives {
		dated[i] = Dated{Archive: a, Sole: a.SoleCopy}
		byRepo[string(a.GitDir)] = append(byRepo[string(a.GitDir)], &dated[i])
	}
	for gitDir, group := range byRepo {
		repo, err := inventory.Open(ctx, gitDir)
		switch {
		case err == nil:
			dateIn(ctx, repo, group)
		case errors.Is(err, git.ErrNoRepository):
			// Its config is out of reach, so the longer of then and the user's present one holds.
			global, err := config.Global(ctx)
			for _, d := range group { // with the repository gone, the bundle may be all that is left
				d.Sole = d.Sole || d.Bundle != nil
				if err == nil {
					d.setExpiry(max(d.Expiry, global.ArchiveExpiry), max(d.SoleCopyExpiry, global.SoleCopyExpiry))
				}
			}
		}
	}
	return dated
}

func (d *Dated) setExpiry(usual, sole time.Duration) {
	if d.Sole {
		usual = sole
	}
	d.Expires = config.After(d.Created, usual)
}

// dateIn also notices work that was pushed or merged when it was archived, and that no branch or tag reaches any more.
func dateIn(ctx context.Context, repo *inventory.Repository, group []*Dated) {
	var heads []git.OID
	for _, d := range group {
		if !d.Sole {
			heads = append(heads, d.Head)
		}
	}
	unnamed, err := repo.CommitIDs(ctx, git.Range{From: heads, NotNamed: true})
	for _, d := range group {
		d.Repo = repo.Repo
		d.Sole = d.Sole || err != nil || slices.Contains(unnamed, d.Head)
		d.setExpiry(repo.Settings.ArchiveExpiry, repo.Settings.SoleCopyExpiry)
	}
}
