package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
)

// Area is a top-level name in an archive's tars.
type Area string

// The areas.
const (
	InWorktree Area = "worktree"
	InAdmin    Area = "admin"
	// InDependency is all that the tar of a dependency folder has.
	InDependency Area = "dependency"
	// Listed is a file that names the worktree's entries which have no bytes in the tar: files that
	// are blobs of the index tree, and sockets. Each record is "MODE UID GID SIZE SECONDS.NANOS PATH" NUL.
	Listed Area = "listed"
	// StrippedIndex stands for an index that says nothing more than the index tree does.
	// In format 1 it has the rest of the index file. Since then it is empty.
	StrippedIndex Area = "index-stat"
)

const (
	xattrPrefix = "SCHILY.xattr."
	maxWindow   = 64 << 20 // of zstd, so that a hostile frame cannot take all memory
	maxRecord   = 1 << 20
)

var tarTypes = map[uint32]byte{
	unix.S_IFREG: tar.TypeReg, unix.S_IFDIR: tar.TypeDir, unix.S_IFLNK: tar.TypeSymlink, unix.S_IFIFO: tar.TypeFifo,
}

func memberName(area Area, rel string) string { return string(area) + "/" + rel }

// headerOf leaves out the owner and the time; see appendTimes.
func headerOf(area Area, e folder.Entry) *tar.Header {
	h := &tar.Header{
		Format:   tar.FormatPAX,
		Typeflag: tarTypes[e.Type()],
		Name:     memberName(area, e.Path),
		Linkname: e.Target,
		Mode:     int64(e.Mode & 0o7777),
	}
	switch {
	case e.LinkTo != "":
		h.Typeflag = tar.TypeLink
		h.Linkname = memberName(area, e.LinkTo)
	case e.Type() == unix.S_IFREG:
		h.Size = e.Size
	}
	if len(e.Attributes) > 0 {
		h.PAXRecords = map[string]string{}
	}
	for name, value := range e.Attributes {
		h.PAXRecords[xattrPrefix+name] = value
	}
	return h
}

func entryOf(h *tar.Header) (Area, folder.Entry, error) {
	area, path, _ := strings.Cut(strings.TrimSuffix(h.Name, "/"), "/")
	e := folder.Entry{
		Path: path, Mode: uint32(h.Mode & 0o7777), UID: h.Uid, GID: h.Gid, Size: h.Size, Modified: h.ModTime,
	}
	for fileType, flag := range tarTypes {
		if flag == h.Typeflag {
			e.Mode |= fileType
		}
	}
	known := e.Type() != 0
	switch h.Typeflag {
	case tar.TypeLink:
		e.Mode |= unix.S_IFREG
		e.LinkTo, known = strings.CutPrefix(h.Linkname, area+"/")
	case tar.TypeSymlink:
		e.Target = h.Linkname
	}
	for key, value := range h.PAXRecords {
		if name, ok := strings.CutPrefix(key, xattrPrefix); ok {
			if e.Attributes == nil {
				e.Attributes = map[string]string{}
			}
			e.Attributes[name] = value
		}
	}
	if Area(h.Name) == StrippedIndex && h.Typeflag == tar.TypeReg {
		return StrippedIndex, e, nil
	}
	isArea := slices.Contains([]Area{InWorktree, InAdmin, InDependency}, Area(area))
	if !known || !isArea || (path == "" && e.Type() != unix.S_IFDIR) {
		return "", e, fmt.Errorf("it holds the unexpected entry %q", h.Name)
	}
	return Area(area), e, nil
}

func appendListed(list []byte, e folder.Entry) []byte {
	return fmt.Appendf(list, "%o %d %d %d %d.%09d %s\x00",
		e.Mode, e.UID, e.GID, e.Size, e.Modified.Unix(), e.Modified.Nanosecond(), e.Path)
}

func parseListed(record string) (folder.Entry, error) {
	fields := strings.SplitN(record, " ", 6)
	if len(fields) != 6 {
		return folder.Entry{}, fmt.Errorf("it lists the malformed entry %q", record)
	}
	malformed := false
	number := func(s string, base int) int64 {
		n, err := strconv.ParseInt(s, base, 64)
		if err != nil {
			malformed = true
		}
		return n
	}
	seconds, nanos, _ := strings.Cut(fields[4], ".")
	e := folder.Entry{
		Mode:     uint32(number(fields[0], 8)),
		UID:      int(number(fields[1], 10)),
		GID:      int(number(fields[2], 10)),
		Size:     number(fields[3], 10),
		Modified: time.Unix(number(seconds, 10), number(nanos, 10)),
		Path:     fields[5],
	}
	if malformed || e.Path == "" || (e.Type() != unix.S_IFREG && e.Type() != unix.S_IFSOCK) {
		return e, fmt.Errorf("it lists the malformed entry %q", record)
	}
	return e, nil
}

// Visitor is given each entry of an archive. Content is nil for a Listed one.
type Visitor func(area Area, e folder.Entry, content io.Reader) error

// Entries streams all that the archive has outside its dependency folders, parents before their content.
func (a *Archive) Entries(ctx context.Context, visit Visitor) error {
	checked := func(area Area, e folder.Entry, content io.Reader) error {
		if area == InDependency {
			return fmt.Errorf("it holds the unexpected entry %q", memberName(area, e.Path))
		}
		return visit(area, e, content)
	}
	if a.usesStore() {
		return a.readStream(ctx, mainStream, checked)
	}
	f, err := a.openPart(filesName, a.Files)
	if err != nil {
		return err
	}
	defer f.Close()
	zr, err := zstd.NewReader(f, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return err
	}
	defer zr.Close()
	return readTar(ctx, zr, nil, checked)
}

// allEntries is Entries, followed by those of the dependency folders that are in the store.
func (a *Archive) allEntries(ctx context.Context, visit Visitor) error {
	if err := a.Entries(ctx, visit); err != nil {
		return err
	}
	for _, held := range a.Folders() {
		if held.About().Linked {
			continue
		}
		if err := held.entriesInWorktree(ctx, visit); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) readStream(ctx context.Context, name stream, visit Visitor) error {
	list, err := a.pieceList()
	if err != nil {
		return err
	}
	times := newTimesReader(a.Store().Reader(list[name.times()]))
	return a.blamePiece(readTar(ctx, a.Store().Reader(list[name]), times, visit))
}

func readTar(ctx context.Context, r io.Reader, times *timesReader, visit Visitor) error {
	tr := tar.NewReader(r)
	for ctx.Err() == nil {
		h, err := nextHeader(tr)
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, r) // to reach the frame's checksum
			return err
		}
		if err != nil {
			return err
		}
		if err := readMember(h, tr, times, visit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func readMember(h *tar.Header, content io.Reader, times *timesReader, visit Visitor) error {
	if Area(h.Name) == Listed {
		return readListed(content, visit)
	}
	if err := times.fill(h); err != nil {
		return err
	}
	area, e, err := entryOf(h)
	if err != nil {
		return err
	}
	return visit(area, e, content)
}

func readListed(r io.Reader, visit Visitor) error {
	records := bufio.NewScanner(r)
	records.Buffer(nil, maxRecord)
	records.Split(splitAtNUL)
	for records.Scan() {
		e, err := parseListed(records.Text())
		if err != nil {
			return err
		}
		if err := visit(Listed, e, nil); err != nil {
			return err
		}
	}
	return records.Err()
}

// splitAtNUL is a bufio.SplitFunc for records that each end in NUL.
func splitAtNUL(data []byte, atEOF bool) (int, []byte, error) {
	record, _, whole := bytes.Cut(data, []byte{0})
	if whole {
		return len(record) + 1, record, nil
	}
	if atEOF && len(data) > 0 {
		return 0, nil, io.ErrUnexpectedEOF
	}
	return 0, nil, nil
}
