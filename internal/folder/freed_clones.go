package folder

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// sampleClones returns those of a sample of the tree's files that share blocks. Their paths start at its parent.
func sampleClones(fs FileSystem, path string, seen *Node) []Sampled {
	cursor, err := OpenCursor(filepath.Dir(path))
	if err != nil {
		return nil
	}
	defer cursor.Close()
	sampler := Sampler{Most: filesToHoldOpen(), BytesToPick: 16 << 10}
	eachFileOnce(path, seen, func(dir string, n *Node) { sampler.OfferByPath(dir, n, fs.Blocks(n)) })
	var clones []Sampled
	for _, file := range sampler.Sample() {
		if len(cursor.SharedExtents(file.Path)) > 0 {
			clones = append(clones, file)
		}
	}
	return clones
}

// eachFileOnce is EachIn for the files of the tree at path, by one of their links, with paths that start at its parent.
func eachFileOnce(path string, tree *Node, see func(dir string, n *Node)) {
	linked := map[uint64]bool{}
	top := *tree
	top.Name = filepath.Base(path)
	top.EachIn("", func(dir string, n *Node) {
		if !n.IsFile() || linked[n.Inode] {
			return
		}
		if n.Links > 1 {
			linked[n.Inode] = true
		}
		see(dir, n)
	})
}

// filesToHoldOpen leaves most descriptors to the deletion itself.
func filesToHoldOpen() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // it cannot fail for this resource
	return int(min(limit.Cur/8+1, 4096))
}

// heldClone is blocks that a tree's files share, with each other or with files elsewhere.
type heldClone struct {
	file   *os.File // one that has them
	node   *Node
	bytes  int64 // what the sampled files that have them stand for
	owners int   // how many of the tree's files have them
}

// holdOpen returns the clones by the place of their first block. Their paths start at dir.
func holdOpen(dir string, clones []Sampled) map[uint64]*heldClone {
	held := map[uint64]*heldClone{}
	cursor, err := OpenCursor(dir)
	if err != nil {
		return held
	}
	defer cursor.Close()
	for _, clone := range clones {
		extents := cursor.SharedExtents(clone.Path)
		if len(extents) == 0 {
			continue
		}
		place := extents[0].Place
		if held[place] == nil {
			f, _ := cursor.Open(clone.Path) // without it, its bytes do not count as freed
			held[place] = &heldClone{file: f, node: clone.Node}
		}
		held[place].bytes += clone.Bytes
	}
	return held
}

// countOwners asks every file of the tree that has the size of a held one. After a share, many have a twin
// in their own tree, which is seldom in the sample.
func countOwners(path string, seen *Node, held map[uint64]*heldClone) {
	cursor, err := OpenCursor(filepath.Dir(path))
	if err != nil {
		return
	}
	defer cursor.Close()
	sizes := map[int64]bool{}
	for _, clone := range held {
		sizes[clone.node.Size] = true
	}
	eachFileOnce(path, seen, func(dir string, n *Node) {
		if !sizes[n.Size] {
			return
		}
		extents := cursor.SharedExtents(Join(dir, n.Name))
		if len(extents) > 0 && held[extents[0].Place] != nil {
			held[extents[0].Place].owners++
		}
	})
}

// release closes the file, and returns the bytes that the meter took for freed and that were not.
func (h *heldClone) release(fs FileSystem) int64 {
	if h.file == nil {
		return h.bytes
	}
	defer h.file.Close()
	var info unix.Stat_t
	if err := unix.Fstat(int(h.file.Fd()), &info); err == nil && info.Nlink > 0 {
		return 0 // the meter did not count it
	}
	extents, err := sharedExtents(h.file)
	if err != nil {
		return h.bytes
	}
	freedPart := (1 - SharedPart(extents, fs.Blocks(h.node))) / float64(max(h.owners, 1))
	return int64(float64(h.bytes) * (1 - freedPart))
}
