package folder

const unknownType = "of an unknown kind"

// FileSystem is how a kind of file system spends its space. The zero value fits ext4 and most others,
// where st_blocks tells it all.
type FileSystem struct {
	// Clones is set if two files can use the same blocks.
	Clones bool
	// HidesSnapshots is set if it calls a block shared for a snapshot as it does for a clone.
	HidesSnapshots bool

	inodeCost int64 // of each inode, where they are not set aside in advance
	nameCost  int64 // of each name, where a folder's st_blocks leaves them out
	// A file or symlink of up to inlineLimit bytes lies among the metadata, where each byte costs inlineCost.
	inlineLimit int64
	inlineCost  int64
	freesLater  bool // a deleted file keeps its blocks for a moment
}

func (fs FileSystem) isInline(n *Node) bool { return !n.IsDir() && n.Size <= fs.inlineLimit }

// Blocks returns the bytes of an entry that a clone could share.
func (fs FileSystem) Blocks(n *Node) int64 {
	if !n.IsFile() || fs.isInline(n) {
		return 0
	}
	return n.Disk
}

// Cost returns the bytes that an entry's inode and content take, however many names it has.
func (fs FileSystem) Cost(n *Node) int64 {
	if fs.inlineLimit > 0 && fs.isInline(n) {
		return fs.inodeCost + n.Size*fs.inlineCost
	}
	return fs.inodeCost + n.Disk
}

// NameCost returns the bytes that each name of an entry takes.
func (fs FileSystem) NameCost() int64 { return fs.nameCost }

// Extent is a run of blocks that a file shares with another, or with a snapshot.
type Extent struct {
	Place uint64 // the same for all that share it
	Bytes int64
	// InSnapshot is set if the file system says that no clone has it.
	InSnapshot bool
}

func bytesOf(extents []Extent) int64 {
	var sum int64
	for _, extent := range extents {
		sum += extent.Bytes
	}
	return sum
}

// SharedExtents returns what the file at rel shares with its clones. A file that cannot be read shares nothing.
func (c *Cursor) SharedExtents(rel string) []Extent {
	f, err := c.Open(rel)
	if err != nil {
		return nil
	}
	defer f.Close()
	extents, _ := sharedExtents(f)
	return extents
}

// SharedPart returns how much of a file's blocks, from 0 to 1, lie in those extents.
func SharedPart(extents []Extent, blocks int64) float64 {
	return min(float64(bytesOf(extents))/float64(max(blocks, 1)), 1)
}
