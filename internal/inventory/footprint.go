package inventory

import (
	"worktree-care/internal/folder"
)

// Bytes is space on disk. A byte counts once, however many links or clones it has.
type Bytes struct {
	Total, BuildOutput, Data int64
}

// Footprint is what a worktree holds on disk, by what becomes of it. It is an estimate from samples,
// and only Scan fills it in.
type Footprint struct {
	Output       SizeClass
	Dependencies []DependencySize
	Data         SizeClass
	Checkout     SizeClass // the rest, with the admin folder
}

// Parts lists them all, the build output first.
func (f *Footprint) Parts() []*SizeClass {
	parts := []*SizeClass{&f.Output}
	for i := range f.Dependencies {
		parts = append(parts, &f.Dependencies[i].SizeClass)
	}
	return append(parts, &f.Data, &f.Checkout)
}

// DependencySize is a dependency folder, with the small ones of its workspace, which are of no use without it.
type DependencySize struct {
	SizeClass
	Folders      []string
	HasInstaller bool // which links or clones its files from a store of its own
}

// SizeClass is some of a worktree's entries.
type SizeClass struct {
	Own    int64 // bytes that nothing else holds
	Shared []Block
	// Pieces and Listing are what an archive would take for the content, and for the names and times.
	Pieces  []PieceSample
	Listing int64
	// Probes are the files to ask for clones. A clone comes and goes with no change in the worktree,
	// so the answers are never cached.
	Probes []CloneSample
}

// Block is bytes that have another owner than one part, through a hard link or a clone.
type Block struct {
	ID     uint64
	Bytes  int64
	Held   uint32 // how many of its owners are in the part
	Owners uint32 // how many it has in all, or OwnersUnknown, or OwnedElsewhere
	// InSnapshot is set if a snapshot has it, or if a snapshot cannot be told from a clone there.
	InSnapshot bool
}

// What may be known of the owners of a clone's blocks.
const (
	OwnersUnknown  = 0
	OwnedElsewhere = ^uint32(0)
)

// PieceSample is compressed bytes, which the store holds once for all worktrees that have them.
type PieceSample struct {
	ID    uint64
	Bytes int64
}

// CloneSample is a file with that many bytes of Blocks, which stands for Bytes of its part.
type CloneSample struct {
	Path          string
	Blocks, Bytes int64
}

// Stored is what an archive of this part alone would take.
func (p *SizeClass) Stored() int64 {
	stored := p.Listing
	for _, piece := range p.Pieces {
		stored += piece.Bytes
	}
	return stored
}

// BytesOf adds up worktrees.
func BytesOf(worktrees ...*Worktree) Bytes {
	counted := Counter{}
	var sum Bytes
	for _, w := range worktrees {
		f := &w.Footprint
		sum.BuildOutput += counted.Add(&f.Output)
		for i := range f.Dependencies {
			sum.BuildOutput += counted.Add(&f.Dependencies[i].SizeClass)
		}
		sum.Data += counted.Add(&f.Data)
		sum.Total += counted.Add(&f.Checkout)
	}
	sum.Total += sum.BuildOutput + sum.Data
	return sum
}

// listingBytes is about what an entry's name, owner and time take in an archive.
const listingBytes = 12

// partBuilder makes a Part out of the entries under one folder.
type partBuilder struct {
	fs     folder.FileSystem
	part   SizeClass
	linked map[uint64]*linkedFile // by inode
	clones folder.Sampler
	stored folder.Sampler
}

type linkedFile struct {
	dir  string
	node *folder.Node
	held uint32
}

func newPartBuilder(fs folder.FileSystem) *partBuilder {
	return &partBuilder{
		fs:     fs,
		linked: map[uint64]*linkedFile{},
		clones: folder.Sampler{Most: 256, BytesToPick: 256 << 10},
		stored: folder.Sampler{Most: 128, BytesToPick: 256 << 10},
	}
}

// add counts an entry of the folder dir. Stored says that an archive would take its content.
func (b *partBuilder) add(dir string, n *folder.Node, stored bool) {
	b.part.Own += b.fs.NameCost()
	b.part.Listing += listingBytes
	switch {
	case n.Links <= 1 || n.IsDir():
		b.addOwn(dir, n)
	case b.linked[n.Inode] != nil:
		b.linked[n.Inode].held++
		return
	default:
		b.linked[n.Inode] = &linkedFile{dir: dir, node: n, held: 1}
	}
	if stored && n.IsFile() {
		b.stored.OfferByPath(dir, n, min(n.Size, n.Disk))
	}
}

func (b *partBuilder) addOwn(dir string, n *folder.Node) {
	b.part.Own += b.fs.Cost(n)
	if b.fs.Clones {
		b.clones.OfferByPath(dir, n, b.fs.Blocks(n))
	}
}

// finish reads a sample of the stored files, which lie under the cursor.
func (b *partBuilder) finish(cursor *folder.Cursor) SizeClass {
	links := folder.Sampler{Most: 1024}
	for _, file := range b.linked {
		if file.held >= file.node.Links {
			b.addOwn(file.dir, file.node)
		} else {
			links.OfferByInode(file.dir, file.node, b.fs.Cost(file.node))
		}
	}
	for _, file := range links.Sample() {
		inode := file.Node.Inode
		block := Block{ID: inode, Bytes: file.Bytes, Held: b.linked[inode].held, Owners: file.Node.Links}
		b.part.Shared = append(b.part.Shared, block)
	}
	for _, file := range b.clones.Sample() {
		b.part.Probes = append(b.part.Probes, CloneSample{Path: file.Path, Blocks: b.fs.Blocks(file.Node), Bytes: file.Bytes})
	}
	for _, file := range b.stored.Sample() {
		b.part.Pieces = append(b.part.Pieces, estimatePiece(cursor, file))
	}
	return b.part
}
