package folder

// Tally adds up bytes on disk, counting a file once however many of its links it is given.
type Tally struct {
	FileSystem FileSystem

	Bytes int64             // all that the entries take
	Freed int64             // what deleting them gives back: not a file with a link elsewhere
	links map[uint64]uint32 // how many links of each inode were added
}

// Add counts one entry.
func (t *Tally) Add(n *Node) {
	t.Bytes += t.FileSystem.NameCost()
	t.Freed += t.FileSystem.NameCost()
	cost := t.FileSystem.Cost(n)
	if n.Links <= 1 || n.IsDir() {
		t.Bytes += cost
		t.Freed += cost
		return
	}
	if t.links == nil {
		t.links = map[uint64]uint32{}
	}
	t.links[n.Inode]++
	switch t.links[n.Inode] {
	case 1:
		t.Bytes += cost
	case n.Links:
		t.Freed += cost
	}
}
