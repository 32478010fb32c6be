package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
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
	if err := errors.Join(out.Flush(), f.Sync()); err != nil {
		return Part{}, err
	}
	size, err := f.Seek(0, io.SeekCurrent)
	return Part{Size: size, SHA256: hex.EncodeToString(h.Sum(nil))}, errors.Join(err, f.Close())
}

// packer writes files.tar.zst.
type packer struct {
	tar       *tar.Writer
	plan      storagePlan
	indexed   git.Listing
	listed    []byte
	firstLink map[uint64]string
	buf       []byte
	spilled   int // how many members hold attributes
}

// minStripped is the fewest entries for which stripping an index saves enough to matter.
const minStripped = 64

// encoders are reused, since making one clears megabytes.
var encoders = map[zstd.EncoderLevel]*sync.Pool{zstd.SpeedDefault: {}, zstd.SpeedBetterCompression: {}}

func pack(ctx context.Context, out io.Writer, plan storagePlan, indexed git.Listing, trees ...tree) (err error) {
	level := zstd.SpeedDefault
	if len(indexed.Files) >= 1000 && plan.stored < 1<<20 { // it is mostly names and times, on which the effort pays
		level = zstd.SpeedBetterCompression
	}
	zw, reused := encoders[level].Get().(*zstd.Encoder)
	if !reused {
		zw, err = zstd.NewWriter(nil,
			zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		if err != nil {
			return err
		}
	}
	zw.Reset(out)
	defer encoders[level].Put(zw)
	p := packer{tar: tar.NewWriter(zw), plan: plan, indexed: indexed, buf: make([]byte, 64<<10)}
	for _, t := range trees {
		p.firstLink = map[uint64]string{}
		err := t.each(ctx, func(c *folder.Cursor, rel string, n *folder.Node) error {
			return p.add(t.area, c, rel, n)
		})
		// Each part gets blocks of its own, with codes that fit its bytes.
		if err = cmp.Or(err, zw.Flush()); err != nil {
			return err
		}
	}
	listed := &tar.Header{Name: string(Listed), Mode: 0o600, Size: int64(len(p.listed))}
	if err := p.tar.WriteHeader(listed); err != nil {
		return err
	}
	if _, err := p.tar.Write(p.listed); err != nil {
		return err
	}
	return errors.Join(p.tar.Close(), zw.Close())
}

func (p *packer) add(area Area, c *folder.Cursor, rel string, n *folder.Node) (err error) {
	if p.plan.kept[n] {
		return nil
	}
	e := folder.Entry{
		Path: rel, Mode: uint32(n.Mode), UID: int(n.UID), GID: int(n.GID), Size: n.Size, Modified: n.ModTime(),
	}
	if p.plan.blobs[n] != "" || n.Type() == unix.S_IFSOCK {
		if area == InWorktree { // a socket in the admin folder is a dead fsmonitor's
			p.listed = appendListed(p.listed, e)
		}
		return nil
	}
	if n.IsFile() && n.Links > 1 {
		if e.LinkTo = p.firstLink[n.Inode]; e.LinkTo == "" {
			p.firstLink[n.Inode] = rel
		}
	}
	var f *os.File
	switch {
	case n.IsSymlink():
		e.Target, err = c.Readlink(rel)
	case n.IsDir() || (n.IsFile() && e.LinkTo == ""):
		if f, err = c.Open(rel); err == nil {
			defer f.Close()
			e.Attributes, err = folder.Attributes(f)
		}
	}
	if err != nil {
		return err
	}
	var content io.Reader = f
	if area == InAdmin && rel == git.IndexName && n.IsFile() && n.Links == 1 && len(p.indexed.Files) >= minStripped {
		index := make([]byte, n.Size)
		if _, err := io.ReadFull(f, index); err != nil {
			return err
		}
		if stripped, ok := git.StripIndex(index, p.indexed); ok {
			area, index, e.Size = StrippedIndex, stripped, int64(len(stripped))
		}
		content = bytes.NewReader(index)
	}
	if !fitPAX(e.Attributes) {
		p.spilled++
		if err := writeAttributes(p.tar, p.spilled, headerOf(area, e).Name, e.Attributes); err != nil {
			return err
		}
		e.Attributes = nil
	}
	header := headerOf(area, e)
	if err = p.tar.WriteHeader(header); err == nil && header.Size > 0 {
		_, err = io.CopyBuffer(p.tar, io.LimitReader(content, header.Size), p.buf)
	}
	return err
}
