package folder

import (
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
	countOwners(path, seen, held)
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
