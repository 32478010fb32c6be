package archive

import (
	"context"
	"errors"
	"slices"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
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
			for _, d := range group { // with the repository gone, the bundle may be all that is left
				d.Sole = d.Sole || d.Bundle != nil
				d.setExpiry(d.Expiry, d.SoleCopyExpiry)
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

// dateIn also notices work that was pushed when it was archived, and whose branches have been deleted since.
func dateIn(ctx context.Context, repo *inventory.Repository, group []*Dated) {
	var pushed []git.OID
	for _, d := range group {
		if !d.Sole && d.Work == policy.Pushed {
			pushed = append(pushed, d.Head)
		}
	}
	unnamed, err := repo.CommitIDs(ctx, git.Range{From: pushed, NotNamed: true})
	for _, d := range group {
		d.Repo = repo.Repo
		d.Sole = d.Sole || (d.Work == policy.Pushed && (err != nil || slices.Contains(unnamed, d.Head)))
		d.setExpiry(repo.Settings.ArchiveExpiry, repo.Settings.SoleCopyExpiry)
	}
}
