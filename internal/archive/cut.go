package archive

import (
	"github.com/cespare/xxhash/v2"

	"worktree-care/internal/folder"
)

// A tar is cut into pieces at points that depend only on the names and sizes of the entries around them.
// So two trees that differ in a few files still share all their other pieces.
const (
	averagePiece = 1 << 20
	largestGroup = 4 << 20
	// A file of this size has pieces of its own, which are the same wherever it lies.
	largeFile  = 512 << 10
	largeChunk = 1 << 20
	tarBlock   = 512
)

// member is an entry that goes into a tar.
type member struct {
	rel    string
	node   *folder.Node
	linkTo string // the earlier member of which it is a hard link
}

// contentSize is how many bytes follow its header.
func (m member) contentSize() int64 {
	if !m.node.IsFile() || m.linkTo != "" {
		return 0
	}
	return m.node.Size
}

func (m member) isLarge() bool { return m.contentSize() >= largeFile }

// linker finds the members that are hard links to earlier ones. It has the first path of each inode.
type linker map[uint64]string

func (l linker) member(rel string, n *folder.Node) member {
	m := member{rel: rel, node: n}
	if n.IsFile() && n.Links > 1 {
		m.linkTo = l[n.Inode]
		if m.linkTo == "" {
			l[n.Inode] = rel
		}
	}
	return m
}

// cut is the part of a tar that one goroutine writes: a group of members, or else a chunk of a large file.
// If a group ends in a large file, it has only that file's header, and the chunks come next.
type cut struct {
	group []member

	large  member
	offset int64
}

func cutMembers(members []member) []cut {
	var cuts []cut
	start := 0
	var size int64
	for i, m := range members {
		weight := tarBlock + m.contentSize()
		size += weight
		// The chance of a cut grows with the entry's size, which makes pieces of about the average.
		chosen := int64(xxhash.Sum64String(m.rel)%averagePiece) < weight
		if !chosen && !m.isLarge() && size < largestGroup && i < len(members)-1 {
			continue
		}
		cuts = append(cuts, cut{group: members[start : i+1]})
		start = i + 1
		size = 0
		for offset := int64(0); m.isLarge() && offset < m.contentSize(); offset += largeChunk {
			cuts = append(cuts, cut{large: m, offset: offset})
		}
	}
	return cuts
}
