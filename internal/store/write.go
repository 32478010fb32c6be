package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/klauspost/compress/zstd"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
)

// The name of a piece that is being written is a prefix and some hex digits.
const (
	draftPrefix = "draft-"
	draftDigits = 12
)

const fileMode = 0o600

func isDraft(name string) bool {
	digits, found := strings.CutPrefix(name, draftPrefix)
	return found && isHex(digits, draftDigits)
}

var encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	const mostAtOnce = 4 // each takes some megabytes
	return zstd.NewWriter(nil,
		zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), mostAtOnce)), zstd.WithWindowSize(2<<20))
})

// turns keeps two goroutines from writing one piece, and so from both counting it.
// A piece's turn is picked by the first digit of its id.
var turns [256]sync.Mutex

// Writer adds pieces to a store. No sweep runs until it is closed, which must come after they are named
// in an archive's folder. Many goroutines may use it.
type Writer struct {
	Store
	held  *flock.Flock
	added atomic.Int64
}

// Begin waits for a running sweep to end.
func (s Store) Begin(ctx context.Context) (*Writer, error) {
	if err := fileio.MakeDir(s.Dir); err != nil {
		return nil, err
	}
	lock := s.lock()
	if _, err := lock.TryRLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return &Writer{Store: s, held: lock}, nil
}

// Close lets sweeps run again.
func (w *Writer) Close() { _ = w.held.Close() }

// Added is the disk space of the pieces that were new.
func (w *Writer) Added() int64 { return w.added.Load() }

// Sync makes the names of all pieces durable. Their bytes are so already.
func (w *Writer) Sync() error { return fileio.Sync(w.Dir) }

// Put sees to it that the store has these bytes, and returns their id and the size of their file.
// A piece that is there is checked, and written anew if it is damaged.
func (w *Writer) Put(plain []byte) (ID, int64, error) {
	id := IDOf(plain)
	turn := &turns[id[0]]
	turn.Lock()
	defer turn.Unlock()
	if size, err := w.Check(id); err == nil {
		return id, size, nil
	}
	size, err := w.write(id, plain)
	return id, size, err
}

func (w *Writer) write(id ID, plain []byte) (int64, error) {
	failpoint.Reached("write piece")
	frames, err := encoder()
	if err != nil {
		return 0, err
	}
	draft := filepath.Join(w.Dir, draftPrefix+state.RandomHex(draftDigits))
	defer func() { _ = os.Remove(draft) }() // it is gone if all went well
	if err := writeSynced(draft, frames.EncodeAll(plain, nil)); err != nil {
		return 0, err
	}
	failpoint.Reached("read piece back")
	readBack, err := readPiece(draft)
	if err != nil || !bytes.Equal(readBack, plain) {
		return 0, errors.Join(fmt.Errorf("%s does not read back as it was written", draft), err)
	}
	info, err := os.Stat(draft)
	if err != nil {
		return 0, err
	}
	if err := os.Rename(draft, w.Path(id)); err != nil {
		return 0, err
	}
	soundPieces.Store(w.Path(id), info)
	const blockSize = 512
	w.added.Add(info.Sys().(*syscall.Stat_t).Blocks * blockSize)
	return info.Size(), nil
}

func writeSynced(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.Write(data); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	return f.Close()
}
