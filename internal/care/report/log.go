package report

import (
	"context"
	"slices"

	"worktree-care/internal/catalog"
	"worktree-care/internal/document"
	"worktree-care/internal/state"
)

// LogRequest asks for what was done.
type LogRequest struct {
	All   bool
	Limit uint
}

// LogResponse has the newest event first.
type LogResponse struct {
	Events []state.Event `json:"events"`
	document.Outcome

	Total    int                   `json:"-"` // before the limit
	Expiring []catalog.Description `json:"-"`
}

// Log changes nothing.
func (s *Service) Log(ctx context.Context, request LogRequest) (*LogResponse, error) {
	if err := s.run.BeginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, request.All)
	if err != nil {
		return nil, err
	}
	all, problem := s.run.Dirs.Events()
	events := []state.Event{}
	for _, event := range slices.Backward(all) {
		if sc.CoversEvent(event) {
			events = append(events, event)
		}
	}
	return &LogResponse{
		Events:   events[:min(uint(len(events)), request.Limit)],
		Outcome:  document.OutcomeOf(problem),
		Total:    len(events),
		Expiring: s.archives.OnlyCopiesExpiringSoon(ctx, sc),
	}, nil
}
