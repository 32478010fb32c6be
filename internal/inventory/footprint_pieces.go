package inventory

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/merged"
)

// Of a large file, that many windows of that size are read.
const (
	sampleWindows    = 4
	sampleWindowSize = 16 << 10
)

var sampleEncoder = sync.OnceValue(func() *zstd.Encoder {
	// It fails only for an option that is out of range.
	encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(sampleWindows*sampleWindowSize), zstd.WithEncoderCRC(false))
	return encoder
})

// estimatePiece compresses some of a file. The store, which compresses many files together, does better.
// What cannot be read counts in full.
func estimatePiece(cursor *folder.Cursor, file folder.Sampled) PieceSample {
	piece := PieceSample{ID: file.Node.Inode, Bytes: file.Bytes}
	f, err := cursor.Open(file.Path)
	if err != nil {
		return piece
	}
	defer f.Close()
	content, err := readWindows(f, file.Node.Size)
	if err != nil {
		return piece
	}
	piece.ID = keyOf(file.Path, file.Node.Size, xxhash.Sum64(content))
	mostlyHoles := file.Node.Disk < file.Node.Size/2 // the windows would show little else
	if !mostlyHoles {
		ratio := float64(len(sampleEncoder().EncodeAll(content, nil))) / float64(len(content))
		piece.Bytes = int64(float64(file.Bytes) * min(ratio, 1))
	}
	return piece
}

func readWindows(f *os.File, size int64) ([]byte, error) {
	content := make([]byte, min(size, sampleWindows*sampleWindowSize))
	if size == int64(len(content)) {
		_, err := io.ReadFull(f, content)
		return content, err
	}
	for i := range int64(sampleWindows) {
		middle := size * (2*i + 1) / (2 * sampleWindows)
		if _, err := f.ReadAt(content[i*sampleWindowSize:][:sampleWindowSize], middle-sampleWindowSize/2); err != nil {
			return nil, err
		}
	}
	return content, nil
}

// addBundleSizes fills in the BundleSize of each head. Most often all of them together are too small to
// matter, which one run of git shows. A size that git cannot give stays 0.
func (r *Repository) addBundleSizes(ctx context.Context, b merged.Branches, statuses map[git.OID]merged.MergeStatus) {
	const negligible = 256 << 10
	var heads []git.OID
	for head, status := range statuses {
		if status.Landed != merged.ByMerge {
			heads = append(heads, head)
		}
	}
	together, err := r.DiskUsage(ctx, git.Range{From: heads, Not: b.Tips(merged.AnyBase)})
	if err != nil || together < negligible {
		return
	}
	for _, head := range heads {
		status := statuses[head]
		others := slices.Concat(b.Tips(merged.AnyBase), b.RemoteTipsOfOthers(head))
		status.BundleSize, _ = r.DiskUsage(ctx, git.Range{From: []git.OID{head}, Not: others})
		statuses[head] = status
	}
}
