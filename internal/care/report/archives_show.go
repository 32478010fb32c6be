package report

import (
	"context"

	"worktree-care/internal/archive"
	"worktree-care/internal/catalog"
	"worktree-care/internal/fault"
	"worktree-care/internal/text"
)

// ShowArchiveRequest names an archive by its id, or the newest one by a path or a branch.
type ShowArchiveRequest struct {
	Name  string
	Patch bool
}

// ShowArchiveResponse is what an archive holds.
type ShowArchiveResponse struct {
	catalog.Description
	Commits []text.Raw `json:"commits"`
	Files   []text.Raw `json:"files"`
	Dropped []text.Raw `json:"dropped"`
	Patch   *text.Raw  `json:"patch"`
	// OnlyCopy is nil if it is the only copy of nothing, or is of version 1, which does not say of what.
	OnlyCopy    *OnlyCopy     `json:"only_copy"`
	ByInstaller []ByInstaller `json:"by_installer"`
}

// ByInstaller is a dependency folder of which only the files that its installer does not have were stored.
type ByInstaller struct {
	Path      text.Raw `json:"path"`
	Installer string   `json:"installer"`
}

// OnlyCopy is what an archive holds that is nowhere else.
type OnlyCopy struct {
	Commits   bool       `json:"commits"`
	Edits     bool       `json:"edits"`
	Files     []text.Raw `json:"files"`
	MoreFiles int        `json:"more_files"`
}

// onlyCopyOf adds what has become an only copy since the archive was written.
func onlyCopyOf(d catalog.Dated) *OnlyCopy {
	written := d.OnlyCopy
	if d.IsTrim() && d.IsOnlyCopy {
		written = &archive.OnlyCopy{}
		for _, folder := range d.Dependencies {
			if folder.OnlyCopy != "" {
				written.Files = append(written.Files, folder.Path+": "+folder.OnlyCopy)
			}
		}
	}
	if written == nil || !d.Life.IsOnlyCopy {
		return nil
	}
	files := append([]text.Raw{}, written.Files...)
	files = append(files, d.LostTwins()...)
	return &OnlyCopy{
		Commits:   (written.Commits && !d.HeadLanded) || d.CommitsUnreached,
		Edits:     written.Edits,
		Files:     files,
		MoreFiles: written.MoreFiles,
	}
}

// ShowArchive changes nothing.
func (s *Service) ShowArchive(ctx context.Context, request ShowArchiveRequest) (*ShowArchiveResponse, error) {
	if err := s.run.BeginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, false)
	if err != nil {
		return nil, err
	}
	found, err := s.archives.Find(ctx, sc, request.Name, false)
	if err != nil {
		return nil, err
	}
	d := s.archives.WithExpiry(ctx, []*archive.Archive{found})[0]
	files, err := d.ChangedFiles(ctx, d.Repo)
	if err != nil {
		return nil, err
	}
	response := &ShowArchiveResponse{
		Description: catalog.Describe(d),
		Commits:     append([]text.Raw{}, d.Subjects...),
		Files:       text.Raws(files),
		Dropped:     append([]text.Raw{}, d.Dropped...),
		OnlyCopy:    onlyCopyOf(d),
		ByInstaller: []ByInstaller{},
	}
	for _, folder := range d.Dependencies {
		if folder.Installer != "" && !folder.Shed {
			response.ByInstaller = append(response.ByInstaller, ByInstaller{Path: folder.Path, Installer: folder.Installer})
		}
	}
	if request.Patch {
		patch, err := patchOf(ctx, d)
		if err != nil {
			return nil, err
		}
		response.Patch = text.OrNil(patch)
	}
	return response, nil
}

func patchOf(ctx context.Context, d catalog.Dated) (string, error) {
	if d.IsStray() { // it has no commit to compare with
		return "", nil
	}
	if d.Repo == nil {
		return "", fault.Failed("repository-gone", "the diff needs the repository %s", d.Repository).
			Next("restore it into a clone: %s --repo CLONE", text.Command("restore", d.ID))
	}
	return d.Patch(ctx, d.Repo)
}
