package archive

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/store"
)

// What the machine already has is kept alive by hard links in the folder keptName, and described in keptListName.
const (
	keptName     = "kept"
	keptListName = "kept.zst"
)

// Kept is the manifest's entry for what is kept alive, and not copied.
type Kept struct {
	Part       // the list
	Own  int64 `toml:"own_bytes"` // of the files in the folder that are no links
}

// keptKind says how an entry comes back.
type keptKind string

const (
	keptFile     keptKind = "file"     // it has the bytes of a kept file
	keptBlob     keptKind = "blob"     // it has the bytes of a blob in a kept objects folder
	keptObjects  keptKind = "objects"  // a kept pack or loose object, which a submodule gets in place of its own
	keptFolder   keptKind = "folder"   // a folder that such a file needs
	keptReplaced keptKind = "replaced" // one of the submodule's own, which does not come back
	keptStaged   keptKind = "staged"   // no entry, but a kept loose object that the bundle leaves out
	keptLFS      keptKind = "lfs"      // no entry, but a kept LFS object of the archive's own commits or of its index
)

// keptRecord is one entry of the list.
type keptRecord struct {
	kind  keptKind
	sum   string // the SHA-256 of the kept file, or the id of the blob
	from  string // in the kept folder
	area  Area
	entry folder.Entry
}

// noValue stands for an empty field, which xargs could not read on every system.
const noValue = "-"

func entryOfNode(rel string, n *folder.Node) folder.Entry {
	return folder.Entry{
		Path: rel, Mode: uint32(n.Mode), UID: int(n.UID), GID: int(n.GID), Size: n.Size, Modified: n.ModTime(),
	}
}

func (r keptRecord) String() string {
	e := r.entry
	return fmt.Sprintf("%s %s %s %o %d %d %d %d.%09d %s/%s", r.kind, r.sum, r.from,
		e.Mode, e.UID, e.GID, e.Size, e.Modified.Unix(), e.Modified.Nanosecond(), r.area, e.Path)
}

func parseKept(line string) (r keptRecord, err error) {
	const fields = 9
	var seconds, nanos int64
	e := &r.entry
	_, err = fmt.Sscanf(line, "%s %s %s %o %d %d %d %d.%d",
		&r.kind, &r.sum, &r.from, &e.Mode, &e.UID, &e.GID, &e.Size, &seconds, &nanos)
	words := strings.SplitN(line, " ", fields)
	area, path, _ := strings.Cut(words[len(words)-1], "/")
	r.area = Area(area)
	e.Path = path
	e.Modified = time.Unix(seconds, nanos)
	if err != nil || len(words) != fields || !r.valid() {
		return r, fmt.Errorf("it lists the malformed entry %q", line)
	}
	return r, nil
}

// valid checks each value that becomes a path or an argument of git.
func (r keptRecord) valid() bool {
	if !filepath.IsLocal(r.from) || !filepath.IsLocal(r.entry.Path) || (r.area != InWorktree && r.area != InAdmin) {
		return false
	}
	isFile := r.entry.Type() == unix.S_IFREG
	switch r.kind {
	case keptFolder:
		return r.entry.Type() == unix.S_IFDIR
	case keptFile, keptObjects, keptReplaced:
		return isFile
	case keptBlob:
		return isFile && git.OID(r.sum).Valid()
	case keptLFS:
		return isFile && store.ID(r.sum).Valid()
	case keptStaged:
		_, isLoose := git.LooseID(r.entry.Path)
		return isLoose
	}
	return false
}

func (a *Archive) writeKeptList(records []keptRecord) (Part, error) {
	return a.writePart(keptListName, func(out io.Writer) error {
		zw, err := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		if err != nil {
			return err
		}
		for _, r := range records {
			if _, err := io.WriteString(zw, r.String()+"\x00"); err != nil {
				return err
			}
		}
		return zw.Close()
	})
}

// keptRecords reads the list.
func (a *Archive) keptRecords() ([]keptRecord, error) {
	if a.Kept == nil {
		return nil, nil
	}
	if err := a.checkPart(keptListName, a.Kept.Part); err != nil {
		return nil, err
	}
	f, err := a.openPart(keptListName, a.Kept.Part)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	records, err := readKeptList(f)
	if err != nil {
		return nil, damaged(a.Dir, keptListName, err)
	}
	return records, nil
}

func readKeptList(compressed io.Reader) (records []keptRecord, err error) {
	zr, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	defer zr.Close()
	lines := bufio.NewScanner(zr)
	lines.Buffer(nil, maxRecord)
	lines.Split(splitAtNUL)
	for lines.Scan() {
		r, err := parseKept(lines.Text())
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, lines.Err()
}
