package folder

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Sampler picks files with a chance that grows with their size, by priority sampling. The luck of a file
// comes from its path or its inode, so trees that are alike give samples that are alike.
type Sampler struct {
	Most        int   // files in the sample
	BytesToPick int64 // fewer are picked if each would stand for less than this

	candidates []candidate
	cutoff     float64 // no lower priority can get in any more
	bytes      int64
}

type candidate struct {
	dir      string
	node     *Node
	bytes    int64
	priority float64
}

// Sampled is a file that stands for Bytes of all that were offered.
type Sampled struct {
	Path  string
	Node  *Node
	Bytes int64
}

// OfferByPath adds a file of the folder dir, which counts for that many bytes.
func (s *Sampler) OfferByPath(dir string, n *Node, bytes int64) {
	s.offer(dir, n, bytes, mix(xxhash.Sum64String(dir), xxhash.Sum64String(n.Name)))
}

// OfferByInode is OfferByPath for a file that other trees may know by another name.
func (s *Sampler) OfferByInode(dir string, n *Node, bytes int64) {
	s.offer(dir, n, bytes, mix(0, n.Inode))
}

func mix(a, b uint64) uint64 {
	var both [16]byte
	binary.LittleEndian.PutUint64(both[:], a)
	binary.LittleEndian.PutUint64(both[8:], b)
	return xxhash.Sum64(both[:])
}

func (s *Sampler) offer(dir string, n *Node, bytes int64, luck uint64) {
	s.bytes += bytes
	priority := float64(bytes) * (1 << 64) / (float64(luck) + 1)
	if priority <= s.cutoff {
		return
	}
	s.candidates = append(s.candidates, candidate{dir: dir, node: n, bytes: bytes, priority: priority})
	if len(s.candidates) > 2*s.Most {
		s.keepBest(s.Most)
	}
}

func (s *Sampler) keepBest(count int) {
	slices.SortFunc(s.candidates, func(a, b candidate) int { return cmp.Compare(b.priority, a.priority) })
	if len(s.candidates) > count {
		s.cutoff = s.candidates[count].priority
		s.candidates = s.candidates[:count]
	}
}

// Sample returns the picked files in the order of their paths. Together they stand for all that was offered.
func (s *Sampler) Sample() []Sampled {
	const fewest = 8
	wanted := max(int(s.bytes/max(s.BytesToPick, 1)), fewest)
	s.keepBest(min(wanted, s.Most))

	// A file that was sure to be picked stands for itself. The others share the rest equally.
	var sample []Sampled
	var lucky []int
	rest := s.bytes
	for i, c := range s.candidates {
		sample = append(sample, Sampled{Path: Join(c.dir, c.node.Name), Node: c.node})
		if float64(c.bytes) < s.cutoff {
			lucky = append(lucky, i)
			continue
		}
		sample[i].Bytes = c.bytes
		rest -= c.bytes
	}
	if len(lucky) == 0 && len(sample) > 0 {
		lucky = append(lucky, len(sample)-1)
	}
	for _, i := range lucky {
		sample[i].Bytes += rest / int64(len(lucky))
	}
	slices.SortFunc(sample, func(a, b Sampled) int { return strings.Compare(a.Path, b.Path) })
	return sample
}

// EachIn calls see for n, which lies in the folder dir, and for everything beneath it, each with the path of its
// folder. Unlike Visit, it makes no path for a file.
func (n *Node) EachIn(dir string, see func(dir string, n *Node)) {
	see(dir, n)
	if len(n.Children) == 0 {
		return
	}
	path := Join(dir, n.Name)
	for i := range n.Children {
		n.Children[i].EachIn(path, see)
	}
}
