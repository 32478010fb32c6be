package archive

import (
	"context"
	"maps"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/store"
	"worktree-care/internal/text"
)

// Bytes is the size that the archive would have if it shared no piece.
func (a *Archive) Bytes() int64 { return a.OwnBytes() + a.PieceBytes }

// OwnBytes is what deleting the archive's own folder would free.
func (a *Archive) OwnBytes() int64 { return OwnBytesOf([]*Archive{a})[a] }

// Added is the disk space that writing the archive took: its own files, and the pieces that were new.
func (a *Archive) Added() int64 {
	added := a.partBytes() + a.newPieces
	if a.Kept != nil {
		added += a.Kept.Own
	}
	return added
}

// partBytes is the size of the files that the manifest has checksums of.
func (a *Archive) partBytes() int64 {
	size := a.Files.Size
	for _, part := range []*Part{a.Pieces, a.Bundle} {
		if part != nil {
			size += part.Size
		}
	}
	if a.Kept != nil {
		size += a.Kept.Size
	}
	return size
}

// SampledFile is a file of a linked folder that has another owner, and stands for that many bytes of such files.
type SampledFile struct {
	Path  text.Raw `toml:"path"`
	Bytes int64    `toml:"bytes"`
}

// measureLinked fills in what tells the size of a linked folder later, with no walk.
func (d *Dependency) measureLinked(fs folder.FileSystem, root *folder.Node) {
	sampler := folder.Sampler{Most: 64, BytesToPick: 256 << 10}
	links := map[uint64]uint32{}
	root.Each(func(n *folder.Node) { links[n.Inode]++ })
	root.Visit("", func(rel string, n *folder.Node) bool {
		share := fs.NameCost() + fs.Cost(n)/int64(links[n.Inode])
		mayBeClone := fs.Clones && fs.Blocks(n) > 0 && n.Links == 1
		if n.IsFile() && (links[n.Inode] < n.Links || mayBeClone) {
			sampler.OfferByPath(folder.Parent(rel), n, share)
		} else {
			d.OwnBytes += share
		}
		return true
	})
	for _, file := range sampler.Sample() {
		d.Sample = append(d.Sample, SampledFile{Path: text.Raw(file.Path), Bytes: file.Bytes})
	}
}

// linkedFile is a file in an archive's folder that may have links elsewhere.
type linkedFile struct {
	owner *Archive
	node  *folder.Node
	bytes int64 // that it stands for
}

// OwnBytesOf gives the size of each archive's own folder. A file with hard links counts once the archives have all
// of them, and is then shared out among those.
func OwnBytesOf(archives []*Archive) map[*Archive]int64 {
	sizes := map[*Archive]int64{}
	var files []linkedFile
	for _, a := range archives {
		sizes[a] = a.partBytes()
		files = append(files, a.keptFiles()...)
		for _, held := range a.Folders() {
			if d := held.About(); d.Linked && !d.isGone() {
				sizes[a] += d.OwnBytes
				files = append(files, held.sampledFiles()...)
			}
		}
	}
	links := map[uint64]uint32{}
	for _, file := range files {
		links[file.node.Inode]++
	}
	for _, file := range files {
		if held := links[file.node.Inode]; held >= file.node.Links {
			sizes[file.owner] += file.bytes / int64(held)
		}
	}
	return sizes
}

// keptFiles leaves out what cannot be read, which `archives verify` reports.
func (a *Archive) keptFiles() (files []linkedFile) {
	if a.Kept == nil {
		return nil
	}
	root, err := folder.Walk(context.Background(), a.file(keptName))
	if err != nil {
		return nil
	}
	root.Each(func(n *folder.Node) {
		if n.IsFile() {
			files = append(files, linkedFile{owner: a, node: n, bytes: n.Disk})
		}
	})
	return files
}

// sampledFiles leaves out the clones.
func (h StoredDependency) sampledFiles() (files []linkedFile) {
	cursor, err := folder.OpenCursor(h.LinkedDir())
	if err != nil {
		return nil
	}
	defer cursor.Close()
	for _, sampled := range h.About().Sample {
		rel := string(sampled.Path)
		n, err := cursor.Stat(rel)
		if err == nil && len(cursor.SharedExtents(rel)) == 0 {
			files = append(files, linkedFile{owner: h.Archive, node: n, bytes: sampled.Bytes})
		}
	}
	return files
}

// measurePieces adds up the pieces that the archive names.
func (a *Archive) measurePieces() (size int64, err error) {
	list, err := a.readPieces()
	for _, ids := range list {
		for _, id := range ids {
			size += a.Store().SizeOf(id)
		}
	}
	return size, err
}

// FreedByDropping gives what dropping each of the wanted archives, and no other, would free.
func (c Catalog) FreedByDropping(wanted []*Archive) map[*Archive]int64 {
	type piece struct {
		store store.Store
		id    store.ID
	}
	onlyUser := map[piece]*Archive{} // nil for a piece with several
	for _, a := range c.All() {
		if !a.usesStore() || len(wanted) == 0 {
			continue
		}
		list, _ := a.readPieces() // one that cannot be read stops the sweep, which says so
		for _, id := range slices.Concat(slices.Collect(maps.Values(list))...) {
			key := piece{a.Store(), id}
			if user, seen := onlyUser[key]; !seen {
				onlyUser[key] = a
			} else if user != a {
				onlyUser[key] = nil
			}
		}
	}
	freed := map[*Archive]int64{}
	for _, a := range wanted {
		freed[a] = a.OwnBytes()
	}
	for key, user := range onlyUser {
		if _, isWanted := freed[user]; isWanted {
			freed[user] += key.store.SizeOf(key.id)
		}
	}
	return freed
}
