package store

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
)

// sweptMark sets the mark of a sweep apart from any time that the file system gives by itself.
const sweptMark = -time.Hour

// Sweep deletes every piece that named does not return, and returns the bytes that this freed.
// Named is called with all writers locked out. If one is at work, nothing is done.
//
// A sweep ends by giving the store's folder a time that is taken from the folder above it. A new piece
// moves the one time, and a new or deleted archive the other. So there is nothing to do while the two
// still agree, and a sweep that was killed is run again, with no note that would need room.
func (s Store) Sweep(ctx context.Context, named func() (map[ID]bool, error)) (int64, error) {
	if _, due := s.sweepDue(); !due {
		return 0, nil
	}
	lock := s.lock()
	locked, err := lock.TryLock()
	if err != nil || !locked {
		return 0, err
	}
	defer lock.Close()
	archivesChanged, _ := s.sweepDue()
	// Within one tick of the clock, a further change would leave the same time.
	nextTick := fileio.TickAfter(archivesChanged)
	time.Sleep(min(time.Until(nextTick), nextTick.Sub(archivesChanged)))

	keep, err := named()
	if err != nil {
		return 0, err
	}
	failpoint.Reached("sweep")
	freed, err := s.deleteAllBut(ctx, keep)
	if err == nil {
		_ = os.Chtimes(s.Dir, time.Time{}, archivesChanged.Add(sweptMark)) // without it, the next pass looks again
	}
	return freed, err
}

func (s Store) sweepDue() (archivesChanged time.Time, due bool) {
	own, err := os.Stat(s.Dir)
	if err != nil {
		return time.Time{}, false
	}
	above, err := os.Stat(filepath.Dir(s.Dir))
	if err != nil {
		return time.Time{}, false
	}
	return above.ModTime(), !own.ModTime().Equal(above.ModTime().Add(sweptMark))
}

func (s Store) deleteAllBut(ctx context.Context, keep map[ID]bool) (freed int64, err error) {
	root, err := folder.Walk(ctx, s.Dir)
	if err != nil {
		return 0, err
	}
	for i := range root.Children {
		file := &root.Children[i]
		ours := ID(file.Name).Valid() || strings.HasPrefix(file.Name, draftPrefix)
		if !ours || keep[ID(file.Name)] || !file.IsFile() {
			continue
		}
		if err := fileio.Remove(filepath.Join(s.Dir, file.Name)); err != nil {
			return freed, err
		}
		freed += file.Disk
	}
	return freed, nil
}
