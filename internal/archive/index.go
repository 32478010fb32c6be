package archive

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
)

// index caches the headers of the archives under one root. No header changes once its manifest
// is written, so the index holds for as long as the root has the same entries.
type index struct {
	Stamp   rootStamp
	Headers []Header
	// Trims are the ids of the archives of trims, which have no header.
	Trims []string
	// Pending are the ids of folders with no sound manifest. They may get one with no change to the root.
	Pending []string
}

// rootStamp changes whenever an entry of the root comes or goes. It has the ctime, since copying tools
// put an mtime back. The zero rootStamp matches no root.
type rootStamp struct {
	Inode   uint64
	Changed int64
}

// indexOf brings the index of a root up to date, and reads only the manifests that it lacks.
func indexOf(dirs state.Dirs, root string) index {
	var stat unix.Stat_t
	if err := unix.Stat(root, &stat); err != nil {
		return index{}
	}
	stamp := rootStamp{Inode: stat.Ino, Changed: stat.Ctim.Nano()}
	file := state.Cache[index]{Dirs: dirs, Name: "archives-5-" + state.Key(root)} // the number is its version
	x := file.Read()

	stale := x.Stamp != stamp
	if stale {
		// Within a tick of the file system's clock, a second change could leave the stamp as it is.
		if time.Now().Before(fileio.TickAfter(time.Unix(0, stamp.Changed))) {
			stamp = rootStamp{}
		}
		if err := x.matchEntries(root); err != nil {
			return index{}
		}
		x.Stamp = stamp
	}
	pending := len(x.Pending)
	x.readPending(root)
	if stale || len(x.Pending) < pending {
		file.Write(x)
	}
	return x
}

// matchEntries forgets the folders that have left the root, and makes the new ones pending.
func (x *index) matchEntries(root string) error {
	entries, err := os.ReadDir(root)
	if err != nil {
		return err
	}
	unseen := map[string]bool{}
	for _, entry := range entries {
		if IsID(entry.Name()) {
			unseen[entry.Name()] = true
		}
	}
	x.Headers = slices.DeleteFunc(x.Headers, func(header Header) bool { return !unseen[header.ID] })
	for _, header := range x.Headers {
		delete(unseen, header.ID)
	}
	x.Trims = slices.DeleteFunc(x.Trims, func(id string) bool { return !unseen[id] })
	for _, id := range x.Trims {
		delete(unseen, id)
	}
	x.Pending = nil
	for id := range unseen {
		x.Pending = append(x.Pending, id)
	}
	return nil
}

func (x *index) readPending(root string) {
	var still []string
	for _, id := range x.Pending {
		dir := filepath.Join(root, id)
		if !fileio.Exists(filepath.Join(dir, manifestName)) {
			still = append(still, id)
			continue
		}
		found := ListFolders([]string{dir})
		switch {
		case len(found.Unreadable) > 0:
			still = append(still, id)
		case len(found.Archives) == 0:
			x.Trims = append(x.Trims, id)
		default:
			x.Headers = append(x.Headers, headerOfArchive(found.Archives[0]))
		}
	}
	x.Pending = still
}
