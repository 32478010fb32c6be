package folder

// Tally adds up bytes on disk, counting a file once however many of its links it is given.
type Tally struct {
	Bytes int64             // all that the entries take
	Freed int64             // what deleting them gives back: not a file with a link elsewhere
	links map[uint64]uint32 // how many links of each inode were added
}

// Add counts one entry.
func (t *Tally) Add(n *Node) {
	if n.Links <= 1 || n.IsDir() {
		t.Bytes += n.Disk
		t.Freed += n.Disk
		return
	}
	if t.links == nil {
		t.links = map[uint64]uint32{}
	}
	t.links[n.Inode]++
	switch t.links[n.Inode] {
	case 1:
		t.Bytes += n.Disk
	case n.Links:
		t.Freed += n.Disk
	}
}
