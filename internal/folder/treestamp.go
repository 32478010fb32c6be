package folder

import (
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/s2"
	"golang.org/x/sys/unix"
)

// stampedFiles is the size of a TreeStamp's sample.
const stampedFiles = 256

// TreeStamp tells, for a fraction of a walk, whether some trees seem to be as a walk saw them. It covers every
// folder, whose times move when an entry comes or goes, and a sample of the files, whose links come and go
// with no sign in any folder. So it misses a write into a file that is not in the sample.
type TreeStamp struct {
	Paths []byte // relative, each ended by a zero byte, and compressed
	Sum   uint64 // of the entries at those paths
}

// StampOf stamps the trees at some paths beneath n.
func (n *Node) StampOf(trees []string) TreeStamp {
	var paths []byte
	sum := newEntrySum()
	add := func(rel string, entry *Node) {
		paths = append(paths, rel...)
		paths = append(paths, 0)
		sum.add(entry)
	}
	files := Sampler{Most: stampedFiles}
	for _, tree := range trees {
		n.Find(tree).EachIn(Parent(tree), func(dir string, entry *Node) {
			if entry.IsDir() {
				add(Join(dir, entry.Name), entry)
			} else {
				files.OfferByPath(dir, entry, entry.Disk+1) // an empty file has a chance too
			}
		})
	}
	for _, file := range files.Sample() {
		add(file.Path, file.Node)
	}
	return TreeStamp{Paths: s2.Encode(nil, paths), Sum: sum.digest.Sum64()}
}

// Matches reports whether the stamped entries beneath root are all as they were.
func (s TreeStamp) Matches(root string) bool {
	paths, err := s2.Decode(nil, s.Paths)
	if err != nil {
		return false
	}
	fd, err := openDirUnnoticed(unix.AT_FDCWD, root)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	sum := newEntrySum()
	var entry Node
	for rel := range strings.FieldsFuncSeq(string(paths), func(r rune) bool { return r == 0 }) {
		if _, err := stat(fd, rel, &entry); err != nil || entry.Mount {
			return false
		}
		sum.add(&entry)
	}
	return sum.digest.Sum64() == s.Sum
}

// entrySum is a hash of what stat says of entries.
type entrySum struct {
	digest *xxhash.Digest
	buffer []byte
}

func newEntrySum() *entrySum { return &entrySum{digest: xxhash.New()} }

func (s *entrySum) add(n *Node) {
	s.buffer = n.appendStat(s.buffer[:0])
	_, _ = s.digest.Write(s.buffer) // it never fails
}
