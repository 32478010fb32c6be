package reclaim

import (
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/text"
)

// placeOnDisk is a path of a transaction, with where its disk was mounted.
type placeOnDisk struct {
	Path  text.Raw `toml:"path"`
	Mount text.Raw `toml:"mount"`
}

// places lists a path on each disk that the transaction changes.
func (j journalEntry) places() []string {
	places := text.Strings([]text.Raw{j.Path, j.GitDir, j.Archive})
	for _, part := range j.Outside {
		places = append(places, string(part.Path))
	}
	return slices.DeleteFunc(places, func(path string) bool { return path == "" })
}

func (j journalEntry) measureDisks() []placeOnDisk {
	var disks []placeOnDisk
	for _, path := range j.places() {
		disks = append(disks, placeOnDisk{Path: text.Raw(path), Mount: text.Raw(folder.MountOf(path))})
	}
	return disks
}

// checkDisks returns an error while a disk of the entry is not mounted, since all on it would seem to be gone.
func (e *Engine) checkDisks(entry journalEntry) error {
	for _, disk := range entry.Disks {
		if folder.IsAway(string(disk.Path), string(disk.Mount)) {
			const message = "the work on %s waits, since nothing is mounted at %s"
			forget := text.ShellJoin("rm", e.journalFile(string(entry.Path)))
			return fault.Failed(archive.OutOfReach, message, text.Tilde(string(entry.Path)), disk.Mount).
				Next("mount that disk, and run `%s`; if it is gone for good, give the work up: %s", text.Command("clean"), forget)
		}
	}
	return nil
}

// CheckReach returns an error while the unfinished work on a path waits for a disk.
func (e *Engine) CheckReach(path string) error {
	entry, err := journalFormat.Read(e.journalFile(path))
	if err != nil { // there is none, or Unfinished reports it
		return nil
	}
	return e.checkDisks(entry)
}
