package inventory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// checkArchiveSize adds the tracked files that will be stored: edited ones and, where it could
// tip the scale, filtered ones, which on disk differ from their blobs. It errs low on what the machine
// already has, and writing the archive then finds the true size.
func (s *classifier) checkArchiveSize(ctx context.Context, top checkout, changed []string) error {
	stored := lists.Set(changed)
	limit := s.w.Settings.MaxArchiveSize
	if s.ArchiveSize+s.total.Bytes-s.build.Bytes > limit && top.git.HasFilters() {
		if err := s.addFiltered(ctx, top, stored); err != nil {
			return err
		}
	}
	for rel := range stored {
		if n := s.root.Find(rel); n != nil && n.IsFile() && s.tracked[n] {
			s.ArchiveSize += n.Size
		}
	}
	if s.ArchiveSize > limit && s.w.canLinkIntoArchive() {
		if err := s.discountModules(ctx); err != nil {
			return err
		}
	}
	if s.ArchiveSize > limit {
		s.FileFindings[policy.TooLarge] = s.tooLarge(limit)
	}
	return nil
}

// canLinkIntoArchive reports whether the repository and its archives are on one mount, as a hard link needs.
func (w *Worktree) canLinkIntoArchive() bool {
	repository, err := folder.DiskOf(w.Repo.GitDir)
	return err == nil && w.ArchiveDisk.Mount == repository.Mount
}

// addFiltered adds the paths of the filtered files, but for those of LFS that need no copy.
func (s *classifier) addFiltered(ctx context.Context, top checkout, stored map[string]bool) error {
	paths := make([]string, len(top.index))
	for i, e := range top.index {
		paths[i] = e.Path
	}
	filtered, err := top.git.Filtered(ctx, paths)
	if err != nil {
		return err
	}
	if !s.w.canLinkIntoArchive() {
		maps.Copy(stored, filtered)
		return nil
	}
	entries := slices.DeleteFunc(slices.Clone(top.index), func(e git.Entry) bool { return !filtered[e.Path] })
	shared, err := s.w.SharedLFS(ctx, entries)
	for rel := range filtered {
		if _, isShared := shared[rel]; !isShared {
			stored[rel] = true
		}
	}
	return err
}

// discountModules takes off the published history and the unedited files of each submodule that the
// main checkout has a copy of.
func (s *classifier) discountModules(ctx context.Context) error {
	for _, m := range s.w.ModulesWithCopy(s.root, s.admin, s.Submodules) {
		c := git.Client{GitDir: filepath.Join(s.w.Admin, m.GitDir), Timeout: s.w.Git.Timeout}.WithoutFiles()
		own, err := c.UnpublishedSize(ctx)
		if err != nil {
			return err
		}
		s.ArchiveSize += own - s.uneditedSize[m.GitDir]
		for _, n := range m.ObjectFiles {
			s.ArchiveSize -= n.Size
		}
		for _, n := range m.LFSFiles {
			s.ArchiveSize -= n.Size
		}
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
