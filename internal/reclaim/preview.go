package reclaim

import (
	"worktree-care/internal/archive"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
)

// Preview is what a restore would bring back. Making one changes nothing, but takes from the room that it is given.
type Preview struct {
	Untrimmed
	Bytes int64 // that all of it would take
}

// PreviewRestore is for Restore.
func PreviewRestore(a *archive.Archive, to Destination, room folder.Room) (Preview, error) {
	if err := checkDestination(a, to.Path); err != nil {
		return Preview{}, err
	}
	if err := room.Take(to.Path, a.Size()); err != nil {
		return Preview{}, noRoomFor(a, to.Path, err)
	}
	var preview Preview
	var err error
	if to.Dependencies != archive.NoDependencies {
		preview, err = PreviewFolders(to.Path, a.Folders(), room)
	}
	preview.Bytes += a.Size().Bytes
	return preview, err
}

// PreviewUntrim is for Untrim.
func (e *Engine) PreviewUntrim(repo *inventory.Repository, w git.Worktree, room folder.Room) (Preview, error) {
	held, lost, err := e.trimmedFolders(w, repo.Settings)
	if err != nil {
		return Preview{}, err
	}
	held, _, err = sortOutOvertaken(w, held)
	if err != nil {
		return Preview{}, err
	}
	preview, err := PreviewFolders(w.Path, held, room)
	if err != nil {
		return preview, err
	}
	err = preview.addLost(lost)
	return preview, err
}

// PreviewFolders is for RestoreTrim.
func PreviewFolders(path string, folders []archive.StoredDependency, room folder.Room) (Preview, error) {
	var preview Preview
	r := returningFolders{done: &preview.Untrimmed}
	for _, held := range folders {
		if !held.About().IsWhole() || !r.settle(held, checkReturn(path, held, room)) {
			continue
		}
		preview.Folders = append(preview.Folders, held)
		if !movesBack(path, held) {
			preview.Bytes += held.About().Bytes
		}
	}
	return preview, r.failure
}
