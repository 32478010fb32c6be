package inventory

import (
	"context"
	"fmt"
	"maps"

	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// checkArchiveSize adds the tracked files that will be stored: edited ones and, where it could
// tip the scale, filtered ones, which on disk differ from their blobs.
func (s *classifier) checkArchiveSize(ctx context.Context, top checkout, changed []string) error {
	stored, limit := setOf(changed), s.w.Settings.MaxArchiveSize
	if s.ArchiveSize+s.total.Bytes-s.build.Bytes > limit && top.git.HasFilters() {
		paths := make([]string, len(top.index))
		for i, e := range top.index {
			paths[i] = e.Path
		}
		filtered, err := top.git.Filtered(ctx, paths)
		if err != nil {
			return err
		}
		maps.Copy(stored, filtered)
	}
	for rel := range stored {
		if n := s.root.Find(rel); n != nil && n.IsFile() && s.tracked[n] {
			s.ArchiveSize += n.Size
		}
	}
	if s.ArchiveSize > limit {
		s.FileFindings[policy.TooLarge] = TooLarge(s.w.Path, s.ArchiveSize, limit)
	}
	return nil
}

// TooLarge words the finding for a worktree with more data than one archive takes.
func TooLarge(path string, size, limit int64) policy.Finding {
	return policy.Finding{
		Detail: fmt.Sprintf("%s of data, over the archive limit of %s", text.Size(size), text.Size(limit)),
		Next: "raise worktreeCare.maxArchiveSize, or archive it all the same: " +
			text.Command("remove", "--force", path),
	}
}
