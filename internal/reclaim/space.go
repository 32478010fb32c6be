package reclaim

import (
	"worktree-care/internal/folder"
)

// Space is what some work did to the disk, in bytes.
type Space struct {
	Deleted int64 // given back by deleting
	Stored  int64 // taken by the archive, and by the pieces that the store did not have
}

// Freed is the net gain, and never below 0.
func (s Space) Freed() int64 { return max(s.Deleted-s.Stored, 0) }

// Plus adds up two pieces of work.
func (s Space) Plus(other Space) Space {
	return Space{Deleted: s.Deleted + other.Deleted, Stored: s.Stored + other.Stored}
}

// deleteAndMeasure is folder.Delete, and returns the bytes that the disk gets back by it.
func (e *Engine) deleteAndMeasure(path string, seen *folder.Node) (int64, error) {
	if err := folder.Delete(path, seen); err != nil {
		return 0, err
	}
	var tally folder.Tally
	seen.Each(tally.Add)
	return tally.Freed, nil
}
