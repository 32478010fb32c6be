package reclaim

import (
	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/store"
)

// nearlyFull is the room under which a trim needs the reserve, for its lock, its journal entry and its first batch.
const nearlyFull = 1 << 20

func spendReserveIfFull(s store.Store) {
	if disk, err := folder.DiskOf(s.Dir); err == nil && disk.Free < nearlyFull {
		s.SpendReserve()
	}
}

func (e *Engine) storeOf(settings config.Settings) store.Store {
	return store.In(e.dirs.Archives(settings.ArchiveDir))
}

// mustTrimFirst reports whether the store's disk may lack the room to take a worktree's dependency folders at once.
func (e *Engine) mustTrimFirst(a Assessment) bool {
	var size int64
	for _, d := range a.dependenciesToTrim() {
		size += d.Bytes
	}
	disk, err := folder.DiskOf(e.storeOf(a.Worktree.Settings).Dir)
	return err == nil && size > 0 && size > disk.Free/2
}
