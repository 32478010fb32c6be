package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/klauspost/compress/zstd"

	"worktree-care/internal/fileio"
)

// DamagedError is for a piece that is missing, or whose bytes do not match its name.
type DamagedError struct {
	Path  string
	Cause error
}

func (e DamagedError) Error() string { return fmt.Sprintf("the piece %s: %v", e.Path, e.Cause) }

var decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxPiece), zstd.IgnoreChecksum(true))
})

// Get returns the plain bytes of a piece, and never others than its name stands for.
func (s Store) Get(id ID) ([]byte, error) {
	plain, err := readPiece(s.Path(id))
	if err == nil && IDOf(plain) != id {
		err = errors.New("its checksum does not match")
	}
	if err != nil {
		return nil, DamagedError{Path: s.Path(id), Cause: err}
	}
	return plain, nil
}

func readPiece(path string) ([]byte, error) {
	packed, err := fileio.ReadFile(path, 2*MaxPiece)
	if err != nil {
		return nil, err
	}
	frames, err := decoder()
	if err != nil {
		return nil, err
	}
	return frames.DecodeAll(packed, nil)
}

// soundPieces has the fs.FileInfo of each piece that this process has checked, by its path.
// Many archives share a piece, and it is read only for the first.
var soundPieces sync.Map

// Check makes sure that a piece is whole, and returns the size of its file.
func (s Store) Check(id ID) (int64, error) {
	path := s.Path(id)
	now, err := os.Stat(path)
	if err != nil {
		return 0, DamagedError{Path: path, Cause: errors.Unwrap(err)}
	}
	if known, found := soundPieces.Load(path); found && sameFile(known.(fs.FileInfo), now) {
		return now.Size(), nil
	}
	if _, err := s.Get(id); err != nil {
		return 0, err
	}
	soundPieces.Store(path, now)
	return now.Size(), nil
}

func sameFile(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// readAhead is how many pieces are unpacked while the reader is busy with an earlier one.
const readAhead = 3

type fetched struct {
	plain []byte
	err   error
}

// reader joins pieces into one stream.
type reader struct {
	store   Store
	waiting []ID
	coming  []chan fetched
	rest    []byte
	err     error
}

// Reader returns the plain bytes of the pieces, one after another.
func (s Store) Reader(ids []ID) io.Reader { return &reader{store: s, waiting: ids} }

func (r *reader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 && r.err == nil {
		r.fetchAhead()
		if len(r.coming) == 0 {
			return 0, io.EOF
		}
		next := <-r.coming[0]
		r.coming = r.coming[1:]
		r.rest = next.plain
		r.err = next.err
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, r.err
}

func (r *reader) fetchAhead() {
	for len(r.coming) < readAhead && len(r.waiting) > 0 {
		id := r.waiting[0]
		r.waiting = r.waiting[1:]
		result := make(chan fetched, 1) // so that the goroutine ends even if nobody reads on
		r.coming = append(r.coming, result)
		go func() {
			plain, err := r.store.Get(id)
			result <- fetched{plain: plain, err: err}
		}()
	}
}
