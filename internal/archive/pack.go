package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/folder"
	"worktree-care/internal/store"
)

// writePart makes one file of the archive, durably and for its owner alone.
func (a *Archive) writePart(name string, fill func(io.Writer) error) (Part, error) {
	failpoint.Reached("write " + name)
	f, err := os.OpenFile(a.file(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return Part{}, err
	}
	defer f.Close()
	h := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(f, h), 64<<10)
	if err := fill(out); err != nil {
		return Part{}, err
	}
	if err := out.Flush(); err != nil {
		return Part{}, err
	}
	if err := f.Sync(); err != nil {
		return Part{}, err
	}
	size, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return Part{}, err
	}
	return Part{Size: size, SHA256: hex.EncodeToString(h.Sum(nil))}, f.Close()
}

// packSlots bounds the pieces that are in memory at once, over all archives that are being written.
var packSlots = make(chan struct{}, min(runtime.GOMAXPROCS(0)+2, 8))

var packBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// packer puts the streams of one archive into the store.
type packer struct {
	store  *store.Writer
	pieces pieceList
	// bytes is the size of the pieces' files, new or not.
	bytes atomic.Int64
}

func newPacker(pieces *store.Writer) *packer { return &packer{store: pieces, pieces: pieceList{}} }

// source is a folder that members are read from.
type source struct {
	area Area
	dir  string
}

// addMembers adds entries of a folder to a stream, in parallel.
func (p *packer) addMembers(ctx context.Context, to stream, from source, members []member) error {
	cuts := cutMembers(members)
	ids := make([][]store.ID, len(cuts))
	workers, failed := errgroup.WithContext(ctx)
	for i, c := range cuts {
		if failed.Err() != nil {
			break
		}
		packSlots <- struct{}{}
		workers.Go(func() (err error) {
			defer func() { <-packSlots }()
			ids[i], err = p.putCut(from, c)
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	p.pieces[to] = append(p.pieces[to], slices.Concat(ids...)...)

	var times []byte
	for _, m := range members {
		times = appendTimes(times, memberName(from.area, m.rel), m.node)
	}
	return p.addBytes(to.times(), times)
}

// addFile adds a member that is no entry of a folder.
func (p *packer) addFile(to stream, header *tar.Header, content []byte) error {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	header.Size = int64(len(content))
	if err := w.WriteHeader(header); err != nil {
		return err
	}
	if _, err := w.Write(content); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return p.addBytes(to, out.Bytes())
}

func (p *packer) addBytes(to stream, plain []byte) error {
	ids, err := p.put(plain)
	p.pieces[to] = append(p.pieces[to], ids...)
	return err
}

// put stores bytes as one piece, or as several if they are too many for one.
func (p *packer) put(plain []byte) ([]store.ID, error) {
	var ids []store.ID
	for part := range slices.Chunk(plain, store.MaxPiece) {
		id, size, err := p.store.Put(part)
		if err != nil {
			return nil, err
		}
		p.bytes.Add(size)
		ids = append(ids, id)
	}
	return ids, nil
}

func (p *packer) putCut(from source, c cut) ([]store.ID, error) {
	cursor, err := folder.OpenCursor(from.dir)
	if err != nil {
		return nil, err
	}
	defer cursor.Close()
	out := packBuffers.Get().(*bytes.Buffer)
	defer packBuffers.Put(out)
	out.Reset()
	if c.group == nil {
		err = writeChunk(out, cursor, c.large, c.offset)
	} else {
		err = writeGroup(out, cursor, from.area, c.group)
	}
	if err != nil {
		return nil, err
	}
	return p.put(out.Bytes())
}

func writeGroup(out *bytes.Buffer, cursor *folder.Cursor, area Area, group []member) error {
	for _, m := range group {
		err := m.read(cursor, func(e folder.Entry, f *os.File) error { return writeMember(out, area, m, e, f) })
		if err != nil {
			return err
		}
	}
	return nil
}

// read calls use with the member's entry. The file is nil unless it is a folder, or a file that has the bytes.
func (m member) read(cursor *folder.Cursor, use func(folder.Entry, *os.File) error) (err error) {
	e := entryOfNode(m.rel, m.node)
	e.LinkTo = m.linkTo
	var f *os.File
	switch {
	case m.node.IsSymlink():
		e.Target, err = cursor.Readlink(m.rel)
	case m.node.IsDir() || (m.node.IsFile() && m.linkTo == ""):
		f, err = cursor.Open(m.rel)
		if err != nil {
			return err
		}
		defer f.Close()
		e.Attributes, err = folder.Attributes(f)
	}
	if err != nil {
		return err
	}
	return use(e, f)
}

func writeMember(out *bytes.Buffer, area Area, m member, e folder.Entry, f *os.File) error {
	// The content is not written through the tar writer, since that of a large file goes to other pieces.
	headers := tar.NewWriter(out)
	if !fitPAX(e.Attributes) {
		if err := writeAttributes(headers, memberName(area, m.rel), e.Attributes); err != nil {
			return err
		}
		e.Attributes = nil
	}
	if err := headers.WriteHeader(headerOf(area, e)); err != nil {
		return err
	}
	if m.isLarge() || m.contentSize() == 0 {
		return nil
	}
	return writeContent(out, f, 0, m.contentSize())
}

func writeChunk(out *bytes.Buffer, cursor *folder.Cursor, m member, offset int64) error {
	f, err := cursor.Open(m.rel)
	if err != nil {
		return err
	}
	defer f.Close()
	return writeContent(out, f, offset, min(m.contentSize()-offset, largeChunk))
}

// writeContent adds a part of a file, filled up with zeros to a whole block.
func writeContent(out *bytes.Buffer, f *os.File, offset, size int64) error {
	padded := (size + tarBlock - 1) / tarBlock * tarBlock
	out.Grow(int(padded))
	content := out.AvailableBuffer()[:padded]
	if _, err := f.ReadAt(content[:size], offset); err != nil {
		return fmt.Errorf("read %s: %w", f.Name(), err)
	}
	clear(content[size:])
	_, err := out.Write(content)
	return err
}
