package store

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"syscall"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
)

// The reserve is a file that takes up room, so that a full disk has some for the first batch of a trim.
// Once it is spent, it stays as an empty file, which says that it is wanted.
const (
	reserveName = "reserve"
	reserveSize = 4 << 20
)

func (s Store) reserve() string { return filepath.Join(s.Dir, reserveName) }

// hasReserve is false for a file of that name that cannot be ours. One that a full disk cut short ends at a block.
func (s Store) hasReserve() bool {
	const block = 1024
	info, err := os.Lstat(s.reserve())
	return err == nil && info.Mode() == fileMode && info.Size() <= reserveSize && info.Size()%block == 0
}

// SetAside makes the reserve, as far as the disk can spare it.
func (s Store) SetAside() error {
	if err := fileio.MakeDir(s.Dir); err != nil {
		return err
	}
	if !fileio.Exists(s.reserve()) {
		if err := writeSynced(s.reserve(), nil); err != nil {
			return err
		}
	}
	return s.RefillReserve()
}

// RefillReserve makes a spent reserve whole again, once the disk has room.
func (s Store) RefillReserve() error {
	if !s.hasReserve() || s.Reserved() == reserveSize {
		return nil
	}
	disk, err := folder.DiskOf(s.Dir)
	if err != nil || !disk.HasRoom(reserveSize) {
		return err
	}
	noise := make([]byte, reserveSize) // zeros would take no room on a disk that compresses
	_, _ = rand.Read(noise)            // it cannot fail
	return writeSynced(s.reserve(), noise)
}

// SpendReserve gives its room to the disk.
func (s Store) SpendReserve() {
	if !s.hasReserve() {
		return
	}
	f, err := os.OpenFile(s.reserve(), os.O_WRONLY|os.O_TRUNC|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return // the trim has to do without
	}
	_ = f.Sync() // some file systems free blocks only then
	_ = f.Close()
}

// Reserved returns the room that is set aside.
func (s Store) Reserved() int64 {
	info, err := os.Lstat(s.reserve())
	if err != nil || !s.hasReserve() {
		return 0
	}
	return info.Size()
}

// DropReserve deletes the reserve.
func (s Store) DropReserve() error {
	if !s.hasReserve() {
		return nil
	}
	return fileio.Remove(s.reserve())
}
