package folder

import (
	"bytes"
	"errors"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// A batch is handed on once it has that many files or bytes. A larger file is never held in memory.
const (
	batchFiles = 128
	batchBytes = 1 << 20
)

// ParallelBuilder is an exact Builder for a new folder of many small files, which it makes on all cores.
// The error of an entry may come only with Close.
type ParallelBuilder struct {
	main    *Builder
	workers errgroup.Group
	batch   []heldFile
	bytes   int64
}

type heldFile struct {
	Entry
	content []byte
}

// NewParallelBuilder starts in dir, which must exist.
func NewParallelBuilder(dir string) (*ParallelBuilder, error) {
	main, err := NewExactBuilder(dir)
	b := &ParallelBuilder{main: main}
	b.workers.SetLimit(runtime.GOMAXPROCS(0))
	return b, err
}

// Add makes an entry, now or later. Its parent must have been added.
func (b *ParallelBuilder) Add(e Entry, content io.Reader) error {
	if e.LinkTo != "" { // the file must be there by now
		if err := b.wait(); err != nil {
			return err
		}
	}
	if e.LinkTo != "" || e.Type() != unix.S_IFREG || e.Size > batchBytes {
		return b.main.Add(e, content)
	}
	held := heldFile{Entry: e, content: make([]byte, e.Size)}
	if _, err := io.ReadFull(content, held.content); err != nil {
		return err
	}
	b.batch = append(b.batch, held)
	b.bytes += e.Size
	if len(b.batch) >= batchFiles || b.bytes >= batchBytes {
		b.handOn()
	}
	return nil
}

func (b *ParallelBuilder) handOn() {
	files := b.batch
	b.batch = nil
	b.bytes = 0
	if len(files) > 0 {
		b.workers.Go(func() error { return makeFiles(b.main.cursor.root, files) })
	}
}

func (b *ParallelBuilder) wait() error {
	b.handOn()
	return b.workers.Wait()
}

func makeFiles(dir string, files []heldFile) error {
	b, err := NewExactBuilder(dir)
	if err != nil {
		return err
	}
	defer b.cursor.Close()
	for _, f := range files {
		if err := b.Add(f.Entry, bytes.NewReader(f.content)); err != nil {
			return err
		}
	}
	return nil
}

// Close waits for the files, and then is that of a Builder.
func (b *ParallelBuilder) Close() error {
	err := b.wait()
	closeErr := b.main.Close()
	return errors.Join(err, closeErr)
}
