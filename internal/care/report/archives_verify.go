package report

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/document"
	"worktree-care/internal/lists"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// VerifyRequest names the archives to check.
type VerifyRequest struct {
	Names []string // none for all in the scope
	All   bool
}

// VerifyResponse has a problem in its Outcome for each fault that was found.
type VerifyResponse struct {
	Archives []Verified `json:"archives"`
	document.Outcome
}

// Verified is an archive that was checked.
type Verified struct {
	ID       string     `json:"id"`
	OK       bool       `json:"ok"`
	Problems []text.Raw `json:"problems"`
}

// VerifyArchives checks that archives are whole and can be restored, and changes nothing.
func (s *Service) VerifyArchives(ctx context.Context, request VerifyRequest) (*VerifyResponse, error) {
	if err := s.run.BeginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, request.All)
	if err != nil {
		return nil, err
	}
	wanted, err := archivesToVerify(s.archives.List(ctx, sc), sc, request.Names)
	if err != nil {
		return nil, err
	}
	response := &VerifyResponse{Archives: []Verified{}}
	var all []error
	add := func(id string, problems ...error) {
		messages := lists.Map(problems, func(problem error) text.Raw { return text.Raw(problem.Error()) })
		response.Archives = append(response.Archives, Verified{ID: id, OK: len(problems) == 0, Problems: messages})
		all = append(all, problems...)
	}
	for _, dir := range slices.Sorted(maps.Keys(wanted.Unreadable)) {
		add(filepath.Base(dir), wanted.Unreadable[dir])
	}
	for _, d := range s.archives.WithExpiry(ctx, wanted.Archives) {
		add(d.ID, d.Verify(ctx, d.Repo)...)
	}
	response.Outcome = document.OutcomeOf(all...)
	return response, nil
}

func archivesToVerify(stored archive.Catalog, sc scope.Scope, names []string) (archive.Catalog, error) {
	if len(names) == 0 {
		stored.Archives = sc.AllIn(stored)
		return stored, nil
	}
	var named archive.Catalog
	for _, name := range names {
		found, err := stored.Find(name, sc.Within())
		if err != nil {
			return named, err
		}
		named.Archives = append(named.Archives, found)
	}
	return named, nil
}
