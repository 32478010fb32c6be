package state

import (
	"context"
	"fmt"

	"worktree-care/internal/text"
)

// Logger writes the events of one command to the log.
type Logger struct {
	Dirs    Dirs
	Trigger string // who asked
	Run     string // tells this command's events from those of others
	Warn    func(error)
}

// Write appends an event. A log that cannot be written never stops the work that it tells of.
func (l Logger) Write(ctx context.Context, event Event) {
	event.Trigger = text.Raw(l.Trigger)
	event.Run = l.Run
	if err := l.Dirs.Log(ctx, event); err != nil {
		l.Warn(fmt.Errorf("the log could not be written: %w", err))
	}
}
