package git

import (
	"bytes"
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"
)

// An index file of version 2 is a header, the entries, any extensions, and a checksum.
//
//	header     "DIRC" VERSION COUNT
//	entry      STAT ID FLAGS PATH, then 1 to 8 NULs up to a multiple of 8 bytes
//	extension  SIGNATURE SIZE DATA
const (
	indexHeaderSize = 12
	indexStatSize   = 40
	indexNameMask   = 0xfff
)

// maxMasked is how far into the extensions ids are taken out, and so the most of them that is held in memory.
const maxMasked = 16 << 20

func indexHeader(count int) []byte {
	return binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(count))
}

// appendNaming adds the part of an index entry that a tree also has: all that follows STAT.
func appendNaming(buf []byte, e Entry) []byte {
	start := len(buf)
	buf, _ = hex.AppendDecode(buf, []byte(e.ID)) // a bad id gives bytes that match no index
	buf = binary.BigEndian.AppendUint16(buf, uint16(min(len(e.Path), indexNameMask)))
	buf = append(buf, e.Path...)
	return append(buf, make([]byte, 8-(len(buf)-start)%8)...)
}

// guessStat predicts a byte of an entry's STAT from those before it and from the previous entry's,
// so that the differences are mostly zero. STAT starts with the ctime and the mtime, and ends with the size.
func guessStat(stat, previous []byte, at int) byte {
	switch {
	case at >= 8 && at < 16:
		return stat[at-8]
	case previous == nil || at >= indexStatSize-4:
		return 0
	}
	return previous[at]
}

// maskCachedTrees XORs each id in a leading TREE extension with that of the tree's folder, which
// gives zeros, and a second time the id again. A record, followed by those of its subfolders, is
//
//	NAME NUL ENTRIES SP SUBFOLDERS LF, then an ID unless ENTRIES is negative
func maskCachedTrees(extensions []byte, tree Listing) {
	if len(extensions) < 8 || string(extensions[:4]) != "TREE" {
		return
	}
	rest := extensions[8:min(8+int64(binary.BigEndian.Uint32(extensions[4:])), int64(len(extensions)))]
	var mask func(parent string) bool
	mask = func(parent string) bool {
		name, after, _ := bytes.Cut(rest, []byte{0})
		counts, after, whole := bytes.Cut(after, []byte("\n"))
		entries, subfolders, _ := strings.Cut(string(counts), " ")
		dir := path.Join(parent, string(name))
		id, _ := hex.DecodeString(string(tree.Folders[dir]))
		// A folder that the tree lacks ends the work, which also bounds its depth.
		if !whole || len(id) == 0 || len(after) < len(id) || (len(name) > 0 && len(dir) <= len(parent)) {
			return false
		}
		rest = after
		if !strings.HasPrefix(entries, "-") {
			rest = rest[subtle.XORBytes(rest, rest, id):]
		}
		for n, _ := strconv.Atoi(subfolders); n > 0; n-- {
			if len(rest) == 0 || rest[0] == 0 || !mask(dir) {
				return false
			}
		}
		return true
	}
	mask("")
}

// RebuildIndex makes an index file, byte for byte, from a tree and from what an archive of format 1 kept of it:
// the header, the first byte of every STAT, then the second and so on, and the rest of the file.
func RebuildIndex(stripped io.Reader, tree Listing) (io.Reader, error) {
	files := tree.Files
	index := make([]byte, indexHeaderSize)
	planes := make([]byte, indexStatSize*len(files))
	if _, err := io.ReadFull(stripped, index); err != nil || !bytes.Equal(index, indexHeader(len(files))) {
		return nil, errors.Join(errors.New("its index does not fit its tree"), err)
	}
	if _, err := io.ReadFull(stripped, planes); err != nil {
		return nil, errors.Join(errors.New("its index is cut short"), err)
	}
	var previous []byte
	for i, e := range files {
		start := len(index)
		for at := range indexStatSize {
			index = append(index, planes[at*len(files)+i]+guessStat(index[start:], previous, at))
		}
		previous = index[start:]
		index = appendNaming(index, e)
	}
	rest, err := io.ReadAll(io.LimitReader(stripped, maxMasked))
	maskCachedTrees(rest, tree)
	return io.MultiReader(bytes.NewReader(index), bytes.NewReader(rest), stripped), err
}
