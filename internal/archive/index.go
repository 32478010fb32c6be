package archive

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/natefinch/atomic"
	"golang.org/x/sys/unix"

	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
)

// index caches the outlines of the archives under one root. No outline changes once its manifest
// is written, so the index holds for as long as the root has the same entries.
type index struct {
	Stamp    rootStamp
	Outlines outlineTable
	// Trims are the ids of the archives of trims, which have no outline.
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
	file := filepath.Join(dirs.Cache, "archives-4-"+state.Key(root)) // the number is the version of the format
	x := readIndex(file)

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
	if (stale || len(x.Pending) < pending) && dirs.RefuseSudo() == nil {
		_ = x.write(file) // a full disk or a read-only home only makes the next run slower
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
	var staying []Outline
	for outline := range x.Outlines.all() {
		if unseen[outline.ID] {
			staying = append(staying, outline)
			delete(unseen, outline.ID)
		}
	}
	x.Outlines = outlineTable{}
	x.Outlines.add(staying)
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
	var outlines []Outline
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
			outlines = append(outlines, outlineOf(found.Archives[0]))
		}
	}
	x.Outlines.add(outlines)
	x.Pending = still
}

// readIndex returns an empty index for a file that is missing or damaged.
func readIndex(file string) index {
	const maxSize, checksumSize = 256 << 20, 8
	data, _ := fileio.ReadFile(file, maxSize)
	if len(data) < checksumSize {
		return index{}
	}
	body := data[checksumSize:]
	if binary.LittleEndian.Uint64(data) != xxhash.Sum64(body) {
		return index{}
	}
	var x index
	if err := gob.NewDecoder(bytes.NewReader(body)).Decode(&x); err != nil {
		return index{}
	}
	return x
}

func (x *index) write(file string) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(x); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	checksum := binary.LittleEndian.AppendUint64(nil, xxhash.Sum64(body.Bytes()))
	return atomic.WriteFile(file, bytes.NewReader(append(checksum, body.Bytes()...)))
}
