package git

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// WriteHolder stores a tree that holds the given blobs and trees, each under its own id.
func (c Client) WriteHolder(ctx context.Context, objects []Object) (OID, error) {
	var tree []byte
	byID := func(a, b Object) int { return cmp.Compare(a.ID, b.ID) }
	for _, object := range slices.SortedFunc(slices.Values(objects), byID) {
		mode := ModeFile
		if object.Type == TreeObject {
			mode = ModeTree
		}
		id, err := hex.DecodeString(string(object.ID))
		if err != nil {
			return "", err
		}
		// MODE SP NAME NUL ID, with the ID in binary
		tree = fmt.Appendf(tree, "%o %s\x00%s", mode, object.ID, id)
	}
	// Not mktree, which in older gits reads no config, and so syncs nothing.
	out, err := c.line(ctx, bytes.NewReader(tree), "hash-object", "-w", "-t", "tree", "--stdin")
	return OID(out), err
}

// Listing is all that a tree holds.
type Listing struct {
	Files   []Entry        // symlinks and submodules too, in the order of their paths
	Folders map[string]OID // the tree itself is ""
}

// File finds a file or a symlink.
func (l Listing) File(path string) (Entry, bool) {
	byPath := func(e Entry, path string) int { return cmp.Compare(e.Path, path) }
	i, found := slices.BinarySearchFunc(l.Files, path, byPath)
	if !found || l.Files[i].Mode == ModeSubmodule {
		return Entry{}, false
	}
	return l.Files[i], true
}

// ListTree reads a tree and all beneath it.
func (c Client) ListTree(ctx context.Context, tree OID) (Listing, error) {
	records, err := c.records(ctx, nil, "ls-tree", "-r", "-t", "-z", "--full-tree", string(tree))
	l := Listing{Files: make([]Entry, 0, len(records)), Folders: map[string]OID{"": tree}}
	for _, record := range records {
		// MODE TYPE ID TAB PATH
		meta, path, _ := strings.Cut(record, "\t")
		mode, _ := strconv.ParseUint(meta[:min(len(meta), 6)], 8, 32)
		id := OID(meta[strings.LastIndexByte(meta, ' ')+1:])
		if Mode(mode) == ModeTree {
			l.Folders[path] = id
		} else {
			l.Files = append(l.Files, Entry{Path: path, Mode: Mode(mode), ID: id})
		}
	}
	return l, err
}
