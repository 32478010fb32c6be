package reclaim

import (
	"context"

	"worktree-care/internal/folder"
	"worktree-care/internal/state"
)

// Space is what some work did to the disk, in bytes.
type Space struct {
	Deleted int64 // given back by deleting
	Stored  int64 // taken by the archive, and by the pieces that the store did not have
	// InSnapshot is about what the disk gains besides, once the snapshots that hold it have gone.
	InSnapshot int64
}

// Freed is the net gain, and never below 0.
func (s Space) Freed() int64 { return max(s.Deleted-s.Stored, 0) }

// Gain is Freed as it will be once the snapshots have gone.
func (s Space) Gain() int64 { return max(s.Deleted+s.InSnapshot-s.Stored, 0) }

// Plus adds up two pieces of work.
func (s Space) Plus(other Space) Space {
	return Space{
		Deleted:    s.Deleted + other.Deleted,
		Stored:     s.Stored + other.Stored,
		InSnapshot: s.InSnapshot + other.InSnapshot,
	}
}

// addTo puts the figures in a line of the log.
func (s Space) addTo(event *state.Event) {
	event.Freed = s.Freed()
	event.Deleted = s.Deleted
	event.Stored = s.Stored
}

// measureAdmin returns what deleting an admin folder gives back. It looks afresh, since the archive may have
// linked to files in it.
func measureAdmin(ctx context.Context, dir string) int64 {
	seen, err := folder.Walk(ctx, dir)
	if err != nil {
		return 0
	}
	tally := folder.Tally{FileSystem: folder.FileSystemOf(dir)}
	seen.Each(tally.Add)
	return tally.Freed
}
