// Package store keeps pieces of bytes in a folder, each once, under the name of its SHA-256.
//
// A piece is one zstd frame in one file. That the file is there is the whole index, and freeing a
// piece is deleting its file, which needs no room.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"worktree-care/internal/folder"
)

// Name is that of the store's folder, beside the folders of the archives.
const Name = "store"

// MaxPiece is the most that a piece holds, before compression.
const MaxPiece = 8 << 20

// ID is the SHA-256 of a piece's plain bytes, in hex.
type ID string

// IDOf names some bytes.
func IDOf(plain []byte) ID {
	sum := sha256.Sum256(plain)
	return ID(hex.EncodeToString(sum[:]))
}

// Valid reports whether the id has the form that IDOf gives.
func (id ID) Valid() bool {
	return isHex(string(id), 2*sha256.Size)
}

func isHex(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdef") == ""
}

// Store is the pieces of one archive folder.
type Store struct{ Dir string }

// In returns the store of the archives under root.
func In(root string) Store { return Store{Dir: filepath.Join(root, Name)} }

// Path is the file of a piece.
func (s Store) Path(id ID) string { return filepath.Join(s.Dir, string(id)) }

// SizeOf returns the size of a piece's file, or 0 for one that is missing.
func (s Store) SizeOf(id ID) int64 {
	info, err := os.Stat(s.Path(id))
	if err != nil {
		return 0
	}
	return info.Size()
}

// Size adds up the disk space of the pieces and their drafts.
func (s Store) Size(ctx context.Context) (size int64, err error) {
	files, err := s.files(ctx)
	for _, file := range files {
		size += file.Disk
	}
	return size, err
}

// files lists those that are named like a piece or a draft.
func (s Store) files(ctx context.Context) ([]folder.Node, error) {
	root, err := folder.Walk(ctx, s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(root.Children, func(file folder.Node) bool {
		return !file.IsFile() || (!ID(file.Name).Valid() && !isDraft(file.Name))
	}), nil
}

// lock is shared by writers, and held alone by a sweep. Being on the folder itself, it needs no room.
func (s Store) lock() *flock.Flock { return flock.New(s.Dir, flock.SetFlag(os.O_RDONLY)) }
