package report

import (
	"cmp"
	"context"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/catalog"
	"worktree-care/internal/lists"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// LastingArchive is an only copy that never expires.
type LastingArchive struct {
	ID   string `json:"id"`
	Pile        // the worktree's path, and what the command frees by dropping this archive alone

	Name    string `json:"-"`
	Summary string `json:"-"`
}

func (s *Service) lastingArchives(ctx context.Context, archives []*archive.Archive) []*archive.Archive {
	lasting := lists.Filter(s.archives.WithExpiry(ctx, archives), func(d catalog.Dated) bool {
		return d.Life.IsOnlyCopy && d.Life.At.IsZero() && !d.Needed
	})
	return lists.Map(lasting, func(d catalog.Dated) *archive.Archive { return d.Archive })
}

// describeLasting has the largest first.
func describeLasting(stored archive.Catalog, lasting []*archive.Archive) []LastingArchive {
	freed := stored.FreedByDropping(lasting)
	described := lists.Map(lasting, func(a *archive.Archive) LastingArchive {
		return LastingArchive{
			ID:      a.ID,
			Pile:    Pile{Path: a.Path, Bytes: freed[a], Command: text.Raw(text.Command("archives", "drop", a.ID))},
			Name:    scope.FolderName(a.Path, a.Repository),
			Summary: string(a.Summary),
		}
	})
	slices.SortStableFunc(described, func(a, b LastingArchive) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return described
}
