package folder

import (
	"cmp"
	"encoding/binary"
	"time"

	"github.com/cespare/xxhash/v2"

	"worktree-care/internal/fileio"
)

// Same reports whether two walks saw the same entry, unchanged. For a folder, that says
// nothing of its content.
func (n *Node) Same(now *Node) bool {
	if n.Inode != now.Inode || n.Mode != now.Mode || now.Mount {
		return false
	}
	// Deleting one link of a file, anywhere on the disk, moves the ctime of the others.
	linked := n.Links > 1 || now.Links > 1
	return n.IsDir() || (n.Size == now.Size && n.Modified == now.Modified && (linked || n.Changed == now.Changed))
}

// Difference returns the path of an entry that is not the same in two walks, or "".
func (n *Node) Difference(now *Node) string {
	if changedOrGone := n.firstNotIn(now); changedOrGone != "" {
		return changedOrGone
	}
	return now.firstNotIn(n)
}

// firstNotIn returns the path of the first entry of n that the other tree lacks or has changed, or "".
func (n *Node) firstNotIn(tree *Node) (found string) {
	n.Visit("", func(rel string, entry *Node) bool {
		other := tree
		if rel != "" {
			other = tree.Find(rel)
		}
		if found == "" && (other == nil || !entry.Same(other)) {
			found = cmp.Or(rel, ".")
		}
		return found == ""
	})
	return found
}

// Fingerprint sums up all that the walk saw, and returns the newest ctime with it.
func (n *Node) Fingerprint() (sum uint64, newest time.Time) {
	h := xxhash.New()
	var changed int64
	var buf []byte
	n.Each(func(e *Node) {
		buf = append(buf[:0], e.Name...)
		buf = append(buf, 0)
		buf = e.appendStat(buf)
		buf = binary.LittleEndian.AppendUint64(buf, uint64(len(e.Children)))
		_, _ = h.Write(buf)
		changed = max(changed, e.Changed)
	})
	return h.Sum64(), time.Unix(0, changed)
}

// appendStat appends the fields that any change of the entry moves.
func (n *Node) appendStat(buf []byte) []byte {
	for _, field := range [...]int64{
		n.Size, n.Disk, int64(n.Inode), n.Changed, int64(n.Modified.Sec), int64(n.Modified.Nsec),
		int64(n.Links), int64(n.Mode),
	} {
		buf = binary.LittleEndian.AppendUint64(buf, uint64(field))
	}
	return buf
}

// WaitForClockTick waits until any further write must give a newer timestamp than the walk saw.
// Within one tick of the file system's clock, a write can leave no trace.
func (n *Node) WaitForClockTick() {
	_, newest := n.Fingerprint()
	nextTick := fileio.TickAfter(newest)
	oneTick := nextTick.Sub(newest) // the longest wait, since newest may lie in the future
	time.Sleep(min(time.Until(nextTick), oneTick))
}
