package state

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
	"github.com/natefinch/atomic"

	"worktree-care/internal/fileio"
)

// sharedFile remembers which files of a repository share their blocks. It holds pairs of 64-bit numbers, and
// then their checksum. The number in its name is the version of that format.
func (d Dirs) sharedFile(gitDir string) string {
	return filepath.Join(d.Cache, "shared-1-"+Key(gitDir))
}

const numberSize = 8

// ReadShared returns what WriteShared was last given, or nothing if that is lost or damaged.
func (d Dirs) ReadShared(gitDir string) map[uint64]uint64 {
	const maxSize = 1 << 30
	data, _ := fileio.ReadFile(d.sharedFile(gitDir), maxSize)
	if len(data)%(2*numberSize) != numberSize {
		return nil
	}
	pairs := data[:len(data)-numberSize]
	if binary.LittleEndian.Uint64(data[len(pairs):]) != xxhash.Sum64(pairs) {
		return nil
	}
	shared := make(map[uint64]uint64, len(pairs)/(2*numberSize))
	for ; len(pairs) > 0; pairs = pairs[2*numberSize:] {
		shared[binary.LittleEndian.Uint64(pairs)] = binary.LittleEndian.Uint64(pairs[numberSize:])
	}
	return shared
}

// WriteShared keeps what sharing has done in a repository.
func (d Dirs) WriteShared(gitDir string, shared map[uint64]uint64) error {
	data := make([]byte, 0, (2*len(shared)+1)*numberSize)
	for file, content := range shared {
		data = binary.LittleEndian.AppendUint64(data, file)
		data = binary.LittleEndian.AppendUint64(data, content)
	}
	data = binary.LittleEndian.AppendUint64(data, xxhash.Sum64(data))
	if err := os.MkdirAll(d.Cache, 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(d.sharedFile(gitDir), bytes.NewReader(data))
}
