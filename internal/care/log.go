package care

import (
	"context"
	"slices"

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
	Outcome

	Total    int       `json:"-"` // before the limit
	Expiring []Archive `json:"-"`
}

// Log changes nothing.
func (s *Service) Log(ctx context.Context, request LogRequest) (*LogResponse, error) {
	if err := s.beginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.openScope(ctx, request.All)
	if err != nil {
		return nil, err
	}
	all, problem := s.dirs.Events()
	events := []state.Event{}
	for _, event := range slices.Backward(all) {
		if sc.coversEvent(event) {
			events = append(events, event)
		}
	}
	return &LogResponse{
		Events:   events[:min(uint(len(events)), request.Limit)],
		Outcome:  OutcomeOf(problem),
		Total:    len(events),
		Expiring: s.soleCopiesExpiringSoon(ctx, sc),
	}, nil
}
