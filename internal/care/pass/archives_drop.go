package pass

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/archive"
	"worktree-care/internal/document"
	"worktree-care/internal/fault"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// DropRequest names the archives to delete.
type DropRequest struct {
	IDs    []string
	DryRun bool
}

// DropResponse lists the archives that went.
type DropResponse struct {
	Dropped []string `json:"dropped"`
	Skipped []string `json:"skipped"` // old enough, but sole copies
	DryRun  bool     `json:"dry_run"`
	// Freed leaves out the pieces that other archives share and, in a dry run, all pieces.
	Freed int64 `json:"freed"`
	document.Outcome

	Bytes map[string]int64 `json:"-"` // by id
}

func newDropResponse(dryRun bool) *DropResponse {
	return &DropResponse{Dropped: []string{}, Skipped: []string{}, DryRun: dryRun, Bytes: map[string]int64{}}
}

// dropAndCount deletes an archive unless it is a dry run, and adds it to the response.
func (s *Service) dropAndCount(ctx context.Context, a *archive.Archive, r *DropResponse) error {
	own := a.OwnBytes()
	if !r.DryRun {
		if err := s.archives.Drop(ctx, a, state.Dropped); err != nil {
			return err
		}
	}
	r.Dropped = append(r.Dropped, a.ID)
	r.Bytes[a.ID] = own + a.PieceBytes
	r.Freed += own
	return nil
}

// DropArchives deletes archives for good. Any bad id fails before anything is done.
func (s *Service) DropArchives(ctx context.Context, request DropRequest) (*DropResponse, error) {
	if err := s.run.BeginActingUnless(ctx, request.DryRun); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, false)
	if err != nil {
		return nil, err
	}
	stored := s.archives.List(ctx, sc)
	var doomed []*archive.Archive
	for _, id := range request.IDs {
		found, err := findByID(stored, id, sc.Current)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(doomed, found) {
			doomed = append(doomed, found)
		}
	}
	response := newDropResponse(request.DryRun)
	for _, a := range doomed {
		if err := s.dropAndCount(ctx, a, response); err != nil {
			return nil, err
		}
	}
	if !request.DryRun {
		response.Freed += s.archives.SweepStores(ctx, sc)
	}
	return response, nil
}

func findByID(stored archive.Catalog, id, current string) (*archive.Archive, error) {
	found, err := stored.Find(id, current)
	if dir, _ := stored.UnreadableByID(id); dir != "" && fault.Is(err, archive.Damaged) {
		// With no manifest to say where its refs are, the current repository is the best guess.
		manifest := archive.Manifest{ID: filepath.Base(dir), GitDir: text.Raw(current)}
		return &archive.Archive{Dir: dir, Manifest: manifest}, nil
	}
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(found.ID, strings.TrimSpace(id)) {
		return nil, fault.Usage("usage", "dropping an archive cannot be undone, so name it by its id").
			Next("%s", text.Command("archives", "drop", found.ID))
	}
	return found, nil
}
