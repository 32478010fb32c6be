package folder

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A meter adds up what a deletion frees. A nil meter measures nothing.
type meter struct {
	fs    FileSystem
	freed atomic.Int64
}

// count notes an entry that is gone, as it was just before.
func (m *meter) count(n *Node) {
	if m == nil {
		return
	}
	m.freed.Add(m.fs.NameCost())
	if n.IsDir() || n.Links <= 1 {
		m.freed.Add(m.fs.Cost(n))
	}
}

// linkTurns make the links of one file go one after the other, so that exactly one is seen to be the last.
var linkTurns [256]sync.Mutex

// cloneTurn does the same for whole trees that hold clones.
var cloneTurn sync.Mutex

// DeleteAndMeasure is Delete, and returns the bytes that the disk got back, after an error too.
// A byte is freed when its last link and its last clone have gone.
func DeleteAndMeasure(path string, seen *Node) (int64, error) {
	m := &meter{fs: FileSystemOf(filepath.Dir(path))}
	var clones []Sampled
	if m.fs.Clones {
		clones = sampleClones(m.fs, path, seen)
	}
	if len(clones) == 0 {
		err := deleteTree(path, seen, m)
		return m.freed.Load(), err
	}

	// A file system tells that blocks are shared, but not with whom. So the sampled files are held
	// open: what they still share once the tree is gone has an owner elsewhere.
	cloneTurn.Lock()
	defer cloneTurn.Unlock()
	held := holdOpen(filepath.Dir(path), clones)
	err := deleteTree(path, seen, m)
	if m.fs.freesLater {
		awaitFreeing(filepath.Dir(path))
	}
	var stillShared int64
	for _, clone := range held {
		stillShared += clone.release(m.fs)
	}
	return max(m.freed.Load()-stillShared, 0), err
}

// sampleClones returns those of a sample of the tree's files that share blocks. Their paths start at its parent.
func sampleClones(fs FileSystem, path string, seen *Node) []Sampled {
	cursor, err := OpenCursor(filepath.Dir(path))
	if err != nil {
		return nil
	}
	defer cursor.Close()
	sampler := Sampler{Most: filesToHoldOpen(), BytesToPick: 16 << 10}
	offered := map[uint64]bool{}
	top := *seen
	top.Name = filepath.Base(path)
	top.EachIn("", func(dir string, n *Node) {
		if n.Links > 1 && offered[n.Inode] {
			return
		}
		if n.Links > 1 {
			offered[n.Inode] = true
		}
		sampler.OfferByPath(dir, n, fs.Blocks(n))
	})
	var clones []Sampled
	for _, file := range sampler.Sample() {
		if len(cursor.SharedExtents(file.Path)) > 0 {
			clones = append(clones, file)
		}
	}
	return clones
}

// filesToHoldOpen leaves most descriptors to the deletion itself.
func filesToHoldOpen() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // it cannot fail for this resource
	return int(min(limit.Cur/8+1, 4096))
}

type heldClone struct {
	Sampled
	file *os.File // nil if another that is held has the same blocks, or if it could not be opened
}

func holdOpen(dir string, clones []Sampled) []heldClone {
	held := make([]heldClone, len(clones))
	for i, clone := range clones {
		held[i].Sampled = clone
	}
	cursor, err := OpenCursor(dir)
	if err != nil {
		return held
	}
	defer cursor.Close()
	places := map[uint64]bool{}
	for i, clone := range clones {
		f, err := cursor.Open(clone.Path)
		if err != nil {
			continue
		}
		extents, _ := sharedExtents(f)
		if len(extents) > 0 && places[extents[0].Place] {
			_ = f.Close()
			continue
		}
		if len(extents) > 0 {
			places[extents[0].Place] = true
		}
		held[i].file = f
	}
	return held
}

// release closes the file, and returns the bytes that the meter took for freed and that a clone keeps.
func (h heldClone) release(fs FileSystem) int64 {
	if h.file == nil {
		return h.Bytes
	}
	defer h.file.Close()
	var info unix.Stat_t
	if err := unix.Fstat(int(h.file.Fd()), &info); err == nil && info.Nlink > 0 {
		return 0 // the meter did not count it
	}
	extents, err := sharedExtents(h.file)
	if err != nil {
		return h.Bytes
	}
	return int64(float64(h.Bytes) * SharedPart(extents, fs.Blocks(h.Node)))
}

// awaitFreeing waits until the free space holds still, or for half a second. Asking also hurries XFS on.
func awaitFreeing(dir string) {
	var before unix.Statfs_t
	for range 50 {
		var now unix.Statfs_t
		if err := unix.Statfs(dir, &now); err != nil || (now.Bfree == before.Bfree && now.Ffree == before.Ffree) {
			return
		}
		before = now
		time.Sleep(10 * time.Millisecond)
	}
}
