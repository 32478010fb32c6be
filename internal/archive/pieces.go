package archive

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/store"
	"worktree-care/internal/text"
)

// piecesName is the file that lists an archive's pieces in their order, each as a line "STREAM ID".
// A trim adds to it batch by batch, so only as much of it counts as the manifest says.
const piecesName = "pieces"

// erasedName is what the list is called once its archive is being erased, and names no piece any more.
const erasedName = "erased"

const maxPiecesList = 256 << 20

// stream names a run of pieces that make up one tar: "files", or the number of a dependency folder.
type stream string

const mainStream stream = "files"

func dependencyStream(i int) stream { return stream(strconv.Itoa(i + 1)) }

// times is the stream with the owner and the time of each member of the tar.
func (s stream) times() stream { return s + ".times" }

// pieceList has the pieces of each stream.
type pieceList map[stream][]store.ID

func (l pieceList) encode() []byte {
	var lines []byte
	for _, name := range slices.Sorted(maps.Keys(l)) {
		for _, id := range l[name] {
			lines = fmt.Appendf(lines, "%s %s\n", name, id)
		}
	}
	return lines
}

func parsePieces(data []byte) (pieceList, error) {
	list := pieceList{}
	for line := range strings.Lines(string(data)) {
		name, id, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !store.ID(id).Valid() {
			return list, fmt.Errorf("it has the malformed line %q", line[:min(len(line), 100)])
		}
		list[stream(name)] = append(list[stream(name)], store.ID(id))
	}
	return list, nil
}

// Store is where the archive's pieces are.
func (a *Archive) Store() store.Store { return store.In(filepath.Dir(a.Dir)) }

// usesStore is false for an archive of format 1, which has one tar of its own.
func (a *Archive) usesStore() bool { return a.Pieces != nil }

// readPiecesFile returns as much of the list as the manifest vouches for.
func (a *Archive) readPiecesFile() ([]byte, error) {
	data, err := fileio.ReadFile(a.file(piecesName), maxPiecesList)
	if err != nil {
		return nil, damaged(a.Dir, piecesName, err)
	}
	if a.Partial && a.Pieces.Size < int64(len(data)) {
		data = data[:a.Pieces.Size]
	}
	if partOf(data) != *a.Pieces {
		return nil, damaged(a.Dir, piecesName, errors.New("its checksum does not match"))
	}
	return data, nil
}

// readPieces leaves out those of the folders that were shed.
func (a *Archive) readPieces() (pieceList, error) {
	data, err := a.readPiecesFile()
	if err != nil {
		return nil, err
	}
	list, err := parsePieces(data)
	if err != nil {
		return nil, damaged(a.Dir, piecesName, err)
	}
	for i, d := range a.Dependencies {
		if d.Shed {
			delete(list, dependencyStream(i))
			delete(list, dependencyStream(i).times())
		}
	}
	return list, nil
}

// checkedList is a list of pieces that matched its checksum.
type checkedList struct {
	part Part
	list pieceList
}

// pieceList is readPieces for a reader of many streams, and reads the file only once.
func (a *Archive) pieceList() (pieceList, error) {
	if a.listed == nil || a.listed.part != *a.Pieces {
		list, err := a.readPieces()
		if err != nil {
			return nil, err
		}
		a.listed = &checkedList{part: *a.Pieces, list: list}
	}
	return a.listed.list, nil
}

func partOf(data []byte) Part {
	return Part{Size: int64(len(data)), SHA256: fmt.Sprintf("%x", sha256.Sum256(data))}
}

// addPieces makes the store durable, and then adds to the list on disk. The manifest must be written next.
func (a *Archive) addPieces(pieces *store.Writer, more pieceList) error {
	if err := pieces.Sync(); err != nil {
		return err
	}
	var data []byte
	if a.usesStore() {
		var err error
		if data, err = a.readPiecesFile(); err != nil {
			return err
		}
	}
	data = append(data, more.encode()...)
	if err := fileio.WriteFile(a.file(piecesName), data); err != nil {
		return err
	}
	a.Pieces = new(partOf(data))
	return nil
}

// checkPieces reads every piece that the archive names.
func (a *Archive) checkPieces() error {
	list, err := a.readPieces()
	if err != nil {
		return err
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, ids := range list {
		for _, id := range ids {
			readers.Go(func() error {
				_, err := a.Store().Check(id)
				return err
			})
		}
	}
	return a.blamePiece(readers.Wait())
}

// blamePiece words the error for a damaged piece, and leaves any other as it is.
func (a *Archive) blamePiece(err error) error {
	piece, isDamage := errors.AsType[store.DamagedError](err)
	if !isDamage || fault.Is(err, Damaged) {
		return err
	}
	return fault.Failed(Damaged, "archive %s is damaged: %w", a.ID, piece).
		Next("put that file back from a backup, or archive a worktree that has the same files, which mends it")
}

// Sweep deletes the pieces that no archive under root names, and returns the bytes that this freed.
// It deletes none while it cannot tell what one of the archives names.
func Sweep(ctx context.Context, root string) (int64, error) {
	return store.In(root).Sweep(ctx, func() (map[store.ID]bool, error) { return namedPieces(root) })
}

// Sweepable returns what Sweep would free.
func Sweepable(ctx context.Context, root string) int64 {
	named, err := namedPieces(root)
	if err != nil {
		return 0
	}
	return store.In(root).SizeBeyond(ctx, named)
}

// Nameless returns the folders under root that keep pieces from the sweep, and are no archive.
func Nameless(root string) []string {
	dirs, _ := fileio.List(root, "") // CheckSweep reports that
	return slices.DeleteFunc(dirs, func(dir string) bool {
		isArchive := IsID(filepath.Base(dir)) && fileio.Exists(filepath.Join(dir, manifestName))
		list, _ := piecesNamedIn(dir)
		return isArchive || len(list) == 0
	})
}

// SweepBlocked is the code of the error for a store that cannot be swept.
const SweepBlocked = "sweep-blocked"

// CheckSweep returns the error that keeps the store under root from being swept, if there is one.
func CheckSweep(root string) error {
	if !fileio.Exists(store.In(root).Dir) {
		return nil
	}
	_, err := namedPieces(root)
	return err
}

func namedPieces(root string) (map[store.ID]bool, error) {
	dirs, err := fileio.List(root, "")
	if err != nil {
		return nil, err
	}
	named := map[store.ID]bool{}
	for _, dir := range dirs {
		list, err := piecesNamedIn(dir)
		if err != nil && fileio.Exists(dir) && !fileio.Exists(filepath.Join(dir, erasedName)) {
			return nil, fault.Failed(SweepBlocked, "no space is freed in %s while %s cannot be read: %v",
				text.Tilde(store.In(root).Dir), filepath.Base(dir), err).
				Next("%s, or move that folder out of %s", fault.From(err).Hint, text.Tilde(root))
		}
		for _, ids := range list {
			for _, id := range ids {
				named[id] = true
			}
		}
	}
	return named, nil
}

func piecesNamedIn(dir string) (pieceList, error) {
	if IsID(filepath.Base(dir)) {
		a, err := Load(dir)
		switch {
		case err == nil && a.usesStore():
			return a.readPieces()
		case err == nil:
			return nil, nil
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	// An archive that lost its manifest, or a copy of one under another name, may yet be wanted.
	data, _ := fileio.ReadFile(filepath.Join(dir, piecesName), maxPiecesList)
	list, _ := parsePieces(data)
	return list, nil
}

// releasePieces lets the next sweep take the pieces of the archive in dir. It needs no room.
func releasePieces(dir string) error {
	err := os.Rename(filepath.Join(dir, piecesName), filepath.Join(dir, erasedName))
	if err != nil && fileio.Exists(filepath.Join(dir, piecesName)) {
		return err
	}
	makeSweepDue(dir) // even if the folder has to stay
	return nil
}

// makeSweepDue moves the mtime that tells a sweep of a change among the archives.
func makeSweepDue(dir string) {
	now := time.Now()
	_ = os.Chtimes(filepath.Dir(dir), now, now) // failing that, the next new archive does
}

// CheckList makes sure, without reading any piece, that the archive names all that it is meant to hold.
func (a *Archive) CheckList() error {
	if a.Partial {
		return damaged(a.Dir, piecesName, errors.New("its trim was never finished"))
	}
	_, err := a.readPieces()
	return err
}
