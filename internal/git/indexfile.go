package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"slices"
)

// An index file of version 2 is a header, the entries, any extensions, and a checksum.
//
//	header     "DIRC" VERSION COUNT
//	entry      STAT ID FLAGS PATH, then 1 to 8 NULs up to a multiple of 8 bytes
//	extension  SIGNATURE SIZE DATA
const (
	indexHeaderSize = 12
	indexStatSize   = 40
	indexModeOffset = 24 // in STAT
	indexNameMask   = 0xfff
)

// cacheExtensions hold nothing that git cannot work out again.
var cacheExtensions = []string{"TREE", "UNTR", "FSMN", "EOIE", "IEOT"}

func indexHeader(count int) []byte {
	return binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(count))
}

// appendNaming adds the part of an index entry that a tree also has: all that follows STAT.
func appendNaming(buf []byte, e Entry) []byte {
	start := len(buf)
	buf, _ = hex.AppendDecode(buf, []byte(e.ID)) // a bad id gives bytes that match no index
	buf = append(binary.BigEndian.AppendUint16(buf, uint16(min(len(e.Path), indexNameMask))), e.Path...)
	return append(buf, make([]byte, 8-(len(buf)-start)%8)...)
}

// StripIndex takes out of an index file the ids and paths that it shares with a tree, whose files
// are given. It does so only if `git read-tree` would give an index that means the same.
func StripIndex(index []byte, files []Entry) (stripped []byte, ok bool) {
	stripped = indexHeader(len(files))
	rest, ok := bytes.CutPrefix(index, stripped)
	if !ok || len(files) == 0 {
		return nil, false
	}
	var naming []byte
	for _, e := range files {
		if len(rest) < indexStatSize || Mode(binary.BigEndian.Uint32(rest[indexModeOffset:])) != e.Mode {
			return nil, false
		}
		stripped, naming = append(stripped, rest[:indexStatSize]...), appendNaming(naming[:0], e)
		if rest, ok = bytes.CutPrefix(rest[indexStatSize:], naming); !ok {
			return nil, false
		}
	}
	extensions := rest[:max(len(rest)-len(files[0].ID)/2, 0)]
	for len(extensions) > 0 {
		if len(extensions) < 8 || !slices.Contains(cacheExtensions, string(extensions[:4])) {
			return nil, false
		}
		extensions = extensions[min(8+int64(binary.BigEndian.Uint32(extensions[4:])), int64(len(extensions))):]
	}
	return append(stripped, rest...), true
}

// RebuildIndex undoes StripIndex, byte for byte.
func RebuildIndex(stripped io.Reader, files []Entry) (io.Reader, error) {
	index, stat := make([]byte, indexHeaderSize), make([]byte, indexStatSize)
	if _, err := io.ReadFull(stripped, index); err != nil || !bytes.Equal(index, indexHeader(len(files))) {
		return nil, errors.Join(errors.New("its index does not fit its tree"), err)
	}
	for _, e := range files {
		if _, err := io.ReadFull(stripped, stat); err != nil {
			return nil, errors.Join(errors.New("its index is cut short"), err)
		}
		index = appendNaming(append(index, stat...), e)
	}
	return io.MultiReader(bytes.NewReader(index), stripped), nil
}
