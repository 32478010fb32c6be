package inventory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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
		s.FileFindings[policy.TooLarge] = s.tooLarge(limit)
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

// tooLarge is TooLarge with the ignored folders that are the cause, if any are.
func (s *classifier) tooLarge(limit int64) policy.Finding {
	finding := TooLarge(s.w.Path, s.ArchiveSize, limit)
	largest := s.largestIgnoredFolders()
	if len(largest) == 0 {
		return finding
	}
	var described []string
	for _, rel := range largest {
		described = append(described, fmt.Sprintf("%s (%s)", rel, text.Size(s.ignoredData[rel])))
	}
	finding.Detail += ", with " + strings.Join(described, ", ")
	finding.Items = largest
	finding.Next = "raise worktreeCare.maxArchiveSize; or, if a build makes a folder again, " +
		"add it to worktreeCare.buildOutput, which deletes it with no copy; or archive it all the same: " +
		text.Command("remove", "--force", s.w.Path)
	return finding
}

// largestIgnoredFolders returns the few that each hold a tenth of the data or more, the largest first.
func (s *classifier) largestIgnoredFolders() []string {
	const most = 3
	var large []string
	for _, rel := range slices.Sorted(maps.Keys(s.ignoredData)) {
		if s.ignoredData[rel]*10 >= s.ArchiveSize {
			large = append(large, rel)
		}
	}
	slices.SortStableFunc(large, func(a, b string) int { return cmp.Compare(s.ignoredData[b], s.ignoredData[a]) })
	return large[:min(len(large), most)]
}
