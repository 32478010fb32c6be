package git

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
)

// maxPointer is the largest blob that git-lfs takes for a pointer.
const maxPointer = 1024

var pointerPattern = regexp.MustCompile(`^version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize \d+\n$`)

// LFSObjects is the folder in which git-lfs keeps the objects of the client's git folder.
func (c Client) LFSObjects() string {
	storage := c.Config.String("lfs.storage", "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(c.GitDir, storage)
	}
	return filepath.Join(storage, "objects")
}

// LFSPath is where the object with that SHA-256 is, from the top of LFSObjects.
func LFSPath(sum string) string { return filepath.Join(sum[:2], sum[2:4], sum) }

// LFSPointers returns, by path, the SHA-256 that each entry's blob names, if that is an LFS pointer.
func (c Client) LFSPointers(ctx context.Context, entries []Entry) (map[string]string, error) {
	ids := make([]OID, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	sums := map[string]string{}
	err := c.ReadBlobs(ctx, ids, func(i int, _ int64, blob io.Reader) error {
		pointer, err := io.ReadAll(io.LimitReader(blob, maxPointer))
		if match := pointerPattern.FindSubmatch(pointer); match != nil {
			sums[entries[i].Path] = string(match[1])
		}
		return err
	})
	return sums, err
}

// LFSSumsIn returns the SHA-256 that each LFS pointer among a range's new blobs names.
func (c Client) LFSSumsIn(ctx context.Context, r Range) ([]string, error) {
	ids, err := c.bulk().revList(ctx, r, "--objects", "--no-object-names", "--missing=allow-any",
		"--filter=object:type=blob", "--filter-provided-objects", fmt.Sprint("--filter=blob:limit=", maxPointer))
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(ids))
	for i, id := range ids {
		entries[i] = Entry{Path: id, ID: OID(id)}
	}
	sums, err := c.LFSPointers(ctx, entries)
	return slices.Collect(maps.Values(sums)), err
}
