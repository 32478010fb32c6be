package state

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
	"github.com/natefinch/atomic"

	"worktree-care/internal/fileio"
)

// Cache is a file in the cache folder that holds one value. It can always be done without.
type Cache[T any] struct {
	Dirs Dirs
	Name string
	// Writer tells apart the programs whose values may differ. Another's file counts as missing.
	Writer uint64
}

const (
	maxCache     = 1 << 30
	checksumSize = 8
)

func (c Cache[T]) checksum(body []byte) []byte {
	return binary.LittleEndian.AppendUint64(nil, xxhash.Sum64(body)^c.Writer)
}

// Read returns the zero value for a file that is missing or damaged.
func (c Cache[T]) Read() T {
	var none, value T
	data, _ := fileio.ReadFile(filepath.Join(c.Dirs.Cache, c.Name), maxCache)
	if len(data) < checksumSize || !bytes.Equal(data[:checksumSize], c.checksum(data[checksumSize:])) {
		return none
	}
	if err := gob.NewDecoder(bytes.NewReader(data[checksumSize:])).Decode(&value); err != nil {
		return none
	}
	return value
}

// Write reports no failure, since a full disk or a read-only home only makes the next run slower.
func (c Cache[T]) Write(value T) {
	var body bytes.Buffer
	if c.Dirs.RefuseSudo() != nil || gob.NewEncoder(&body).Encode(value) != nil {
		return
	}
	_ = os.MkdirAll(c.Dirs.Cache, 0o700)
	content := append(c.checksum(body.Bytes()), body.Bytes()...)
	_ = atomic.WriteFile(filepath.Join(c.Dirs.Cache, c.Name), bytes.NewReader(content))
}
