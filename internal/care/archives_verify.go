package care

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/lists"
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
	Outcome
}

// Verified is an archive that was checked.
type Verified struct {
	ID       string     `json:"id"`
	OK       bool       `json:"ok"`
	Problems []text.Raw `json:"problems"`
}

// VerifyArchives checks that archives are whole and can be restored, and changes nothing.
func (s *Service) VerifyArchives(ctx context.Context, request VerifyRequest) (*VerifyResponse, error) {
	if err := s.beginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.openScope(ctx, request.All)
	if err != nil {
		return nil, err
	}
	wanted, err := archivesToVerify(s.catalogOf(ctx, sc), sc, request.Names)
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
	for _, d := range s.withExpiry(ctx, wanted.Archives) {
		add(d.ID, d.Verify(ctx, d.repo)...)
	}
	response.Outcome = OutcomeOf(all...)
	return response, nil
}

func archivesToVerify(catalog archive.Catalog, sc scope, names []string) (archive.Catalog, error) {
	if len(names) == 0 {
		catalog.Archives = sc.allIn(catalog)
		return catalog, nil
	}
	var named archive.Catalog
	for _, name := range names {
		found, err := catalog.Find(name, sc.within())
		if err != nil {
			return named, err
		}
		named.Archives = append(named.Archives, found)
	}
	return named, nil
}
