package store

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
)

// zstdMagic starts every piece.
const zstdMagic = "\x28\xb5\x2f\xfd"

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
	if err == nil && (freed > 0 || len(keep) > 0 || s.hasReserve()) { // or the folder may not be ours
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
	unwanted, err := s.filesBeyond(ctx, keep)
	if err != nil {
		return 0, err
	}
	for _, file := range unwanted {
		if err := fileio.Remove(filepath.Join(s.Dir, file.Name)); err != nil {
			return freed, err
		}
		freed += file.Disk
	}
	return freed, nil
}

// SizeBeyond returns what a sweep would free that kept those pieces.
func (s Store) SizeBeyond(ctx context.Context, keep map[ID]bool) (size int64) {
	unwanted, _ := s.filesBeyond(ctx, keep) // a sweep frees nothing of a store that it cannot read
	for _, file := range unwanted {
		size += file.Disk
	}
	return size
}

// filesBeyond lists the drafts, and the pieces that are not in keep.
func (s Store) filesBeyond(ctx context.Context, keep map[ID]bool) ([]folder.Node, error) {
	files, err := s.files(ctx)
	return slices.DeleteFunc(files, func(file folder.Node) bool { return keep[ID(file.Name)] || !s.isOurs(file) }), err
}

// isOurs looks inside a file that is named like ours, since the user may have had a folder called "store".
func (s Store) isOurs(file folder.Node) bool {
	f, err := os.Open(filepath.Join(s.Dir, file.Name))
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, len(zstdMagic))
	_, _ = io.ReadFull(f, start) // what is not read stays zero
	wasCutShort := string(start) == "\x00\x00\x00\x00" && file.Mode&0o777 == fileMode && isDraft(file.Name)
	return string(start) == zstdMagic || wasCutShort
}
