package inventory

import (
	"context"
	"errors"
	"slices"
	"time"

	"path/filepath"

	"worktree-care/internal/folder"
	"worktree-care/internal/proc"
)

// Counter adds up parts so that a byte counts once, for the first part that has it.
type Counter map[uint64]bool

// Add returns the bytes of the parts that were not counted before.
func (counted Counter) Add(parts ...*SizeClass) int64 {
	var size int64
	for _, part := range parts {
		size += part.Own
		for _, block := range part.Shared {
			if !counted[block.ID] {
				counted[block.ID] = true
				size += block.Bytes
			}
		}
	}
	return size
}

// Measure sizes a folder that is only reported, without the folders in skip.
// If some of it cannot be read, it returns the rest with the error.
func Measure(ctx context.Context, dir string, skip []string, limit time.Duration) (SizeClass, error) {
	return proc.Bounded(ctx, limit, func(ctx context.Context) (SizeClass, error) {
		root, walkErr := folder.Walk(ctx, dir)
		if root == nil {
			return SizeClass{}, walkErr
		}
		part, err := partOf(dir, root, false, skip)
		return part, errors.Join(walkErr, err)
	})
}

// partOf makes one Part of the walked folder dir, without the folders in skip.
func partOf(dir string, root *folder.Node, stored bool, skip []string) (SizeClass, error) {
	cursor, err := folder.OpenCursor(dir)
	if err != nil {
		return SizeClass{}, err
	}
	defer cursor.Close()
	b := newPartBuilder(folder.FileSystemOf(dir))
	b.add("", root, false)
	root.Visit("", func(rel string, n *folder.Node) bool {
		if !n.IsDir() || (rel != "" && slices.Contains(skip, filepath.Join(dir, rel))) {
			return false
		}
		for i := range n.Children {
			b.add(rel, &n.Children[i], stored)
		}
		return true
	})
	return b.finish(cursor), nil
}
