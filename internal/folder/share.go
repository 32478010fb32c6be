package folder

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
)

// shareWorkers is how many work beyond one for each core, since reading and sharing both wait for the disk.
const shareWorkers = 2

// Done has the files that already use the same blocks as every other with their content. A key stands for one
// path with its size and times, and a value for the content. An error in it can only cost a gain, since the
// kernel compares the bytes itself.
type Done map[uint64]uint64

// Sharer makes the identical files of some trees on one file system use the same blocks.
type Sharer struct {
	fs      FileSystem
	before  Done
	classes map[sizeClass][]sharedFile
	linked  map[uint64]bool // the inodes with several names that were added

	lock   sync.Mutex // guards result
	result Shared
}

// Shared is what a Sharer did.
type Shared struct {
	Files   int   // that got another's blocks
	Freed   int64 // the blocks that they alone had
	Skipped int   // that changed meanwhile, or that the system would not let us share
	Done    Done
}

// sizeClass is what files must have in common to be compared. A file with holes goes only with its like,
// or its st_blocks would change.
type sizeClass struct{ size, diskIfSparse int64 }

type sharedFile struct {
	dir, name  string
	inode, key uint64
}

// twin is one of the files that seem to have the same content.
type twin struct {
	*sharedFile
	isDone bool
	blocks blockUse // unless isDone
}

// NewSharer starts with no files. Before is what earlier runs have done.
func NewSharer(fs FileSystem, before Done) *Sharer {
	return &Sharer{
		fs:      fs,
		before:  before,
		classes: map[sizeClass][]sharedFile{},
		linked:  map[uint64]bool{},
		result:  Shared{Done: make(Done, len(before))},
	}
}

// Add takes in the files that a walk of the folder at path saw. Those of the first folder keep their blocks, if
// nothing else speaks for others.
func (s *Sharer) Add(path string, tree *Node) {
	for i := range tree.Children {
		tree.Children[i].EachIn(path, s.addFile)
	}
}

func (s *Sharer) addFile(dir string, n *Node) {
	if s.fs.Blocks(n) == 0 || n.Pinned || n.Mount || (n.Links > 1 && s.linked[n.Inode]) {
		return
	}
	if n.Links > 1 {
		s.linked[n.Inode] = true
	}
	class := sizeClass{size: n.Size}
	if n.Disk < n.Size {
		class.diskIfSparse = n.Disk
	}
	// The inode is no part of the key, since the number of its device may change with each mount.
	key := mix(mix(xxhash.Sum64String(dir), xxhash.Sum64String(n.Name)), mix(uint64(n.Size), uint64(n.Changed)))
	s.classes[class] = append(s.classes[class], sharedFile{dir: dir, name: n.Name, inode: n.Inode, key: key})
}

// Run does the work. After an error too, the result says what was done.
func (s *Sharer) Run(ctx context.Context) (Shared, error) {
	pool, ctx := errgroup.WithContext(ctx)
	pool.SetLimit(runtime.GOMAXPROCS(0) + shareWorkers)
	for class, files := range s.classes {
		if len(files) > 1 {
			pool.Go(func() error { return s.shareClass(ctx, class.size, files) })
		}
	}
	err := pool.Wait()
	return s.result, err
}

var readBuffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// shareClass reads the files of one size that are new, and shares those that have a twin.
func (s *Sharer) shareClass(ctx context.Context, size int64, files []sharedFile) error {
	byContent := map[uint64][]twin{}
	contentAt := map[uint64]uint64{} // by layout, so that clones are read only once
	skipped := 0
	for i := range files {
		t := twin{sharedFile: &files[i]}
		var content uint64
		content, t.isDone = s.before[t.key]
		if !t.isDone {
			var err error
			if content, err = t.read(ctx, size, contentAt); err != nil {
				skipped++
				continue
			}
		}
		byContent[content] = append(byContent[content], t)
	}
	s.record(Shared{Skipped: skipped}, 0, nil)
	var firstErr error
	for content, twins := range byContent {
		did, done, err := shareTwins(ctx, size, twins)
		s.record(did, content, done)
		if firstErr == nil {
			firstErr = err
		}
	}
	if firstErr != nil {
		return firstErr
	}
	return context.Cause(ctx)
}

func (s *Sharer) record(did Shared, content uint64, done []twin) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.result.Files += did.Files
	s.result.Freed += did.Freed
	s.result.Skipped += did.Skipped
	for _, t := range done {
		s.result.Done[t.key] = content
	}
}

var errReplaced = errors.New("another file has taken its name")

// open opens the very file that the walk saw. It is for reading, since one that is opened for writing wakes
// file watchers. Only its owner can open it so that its atime stays.
func (f *sharedFile) open(ctx context.Context) (*os.File, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	path := f.dir + "/" + f.name
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC|keepAccessTime, 0)
	if err != nil {
		return nil, err
	}
	var now unix.Stat_t
	if unix.Fstat(fd, &now) != nil || inodeID(uint64(now.Dev), now.Ino) != f.inode {
		_ = unix.Close(fd)
		return nil, errReplaced
	}
	return os.NewFile(uintptr(fd), path), nil
}

// read sums up the file's content, and finds how it uses its blocks.
func (t *twin) read(ctx context.Context, size int64, contentAt map[uint64]uint64) (content uint64, err error) {
	failpoint.Reached("compare")
	f, err := t.open(ctx)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	t.blocks = blockUseOf(f, size)
	content, isClone := contentAt[t.blocks.layout]
	if isClone {
		return content, nil
	}
	content, err = sumOf(ctx, f, size)
	if err == nil && t.blocks.layout != 0 {
		contentAt[t.blocks.layout] = content
	}
	return content, err
}

// sumOf hashes the first bytes of a file.
func sumOf(ctx context.Context, f *os.File, bytes int64) (uint64, error) {
	buf, _ := readBuffers.Get().(*[256 << 10]byte)
	defer readBuffers.Put(buf)
	h := xxhash.New()
	for bytes > 0 {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		part := buf[:min(bytes, int64(len(buf)))]
		if _, err := io.ReadFull(f, part); err != nil {
			return 0, err
		}
		_, _ = h.Write(part)
		bytes -= int64(len(part))
	}
	return h.Sum64(), nil
}

// blockUse is how a file uses its blocks.
type blockUse struct {
	own      int64  // bytes that no other file has
	isShared bool   // another has some
	layout   uint64 // the same for files that share all their blocks with each other; 0 if it has any of its own
}

func blockUseOf(f *os.File, size int64) blockUse {
	extents, _ := extentsOf(f) // then it counts as having none
	var use blockUse
	var layout []byte
	for _, extent := range extents {
		if !extent.isShared {
			use.own += extent.within(size)
			continue
		}
		use.isShared = true
		layout = binary.LittleEndian.AppendUint64(layout, extent.offset)
		layout = binary.LittleEndian.AppendUint64(layout, extent.Place)
	}
	if use.isShared && use.own == 0 {
		use.layout = xxhash.Sum64(layout)
	}
	return use
}

// placedExtent is a run of blocks at an offset of its file.
type placedExtent struct {
	Extent
	offset   uint64
	isShared bool
}

// within leaves out the blocks that are set aside beyond the end of a file of that size.
func (e placedExtent) within(size int64) int64 {
	end := (size + holeSize - 1) / holeSize * holeSize
	return max(min(e.Bytes, end-int64(e.offset)), 0)
}

// keeperOf picks the twin whose blocks the others get. Blocks that are shared already may have an owner that we
// do not know of, such as a snapshot, and then would stay on the disk in any case.
func keeperOf(twins []twin) int {
	if i := slices.IndexFunc(twins, func(t twin) bool { return t.isDone }); i >= 0 {
		return i
	}
	return max(slices.IndexFunc(twins, func(t twin) bool { return t.blocks.isShared }), 0)
}

// shareTwins returns the twins that now use the same blocks. It fails only if no other file would fare better.
func shareTwins(ctx context.Context, size int64, twins []twin) (did Shared, done []twin, err error) {
	keeper := twins[keeperOf(twins)]
	var waiting []twin
	for _, t := range twins {
		if t.isDone || t.key == keeper.key {
			done = append(done, t)
		} else {
			waiting = append(waiting, t)
		}
	}
	if len(waiting) == 0 {
		return did, done, nil
	}
	source, err := keeper.open(ctx)
	if err != nil {
		return Shared{Skipped: len(waiting)}, done, context.Cause(ctx)
	}
	defer source.Close()
	if keeper.isDone {
		keeper.blocks = blockUseOf(source, size)
	}
	for _, t := range waiting {
		if t.blocks.layout != 0 && t.blocks.layout == keeper.blocks.layout {
			done = append(done, t)
			continue
		}
		freed, err := t.takeBlocksOf(ctx, source, size)
		switch {
		case err == nil:
			did.Files++
			did.Freed += freed
			done = append(done, t)
		case fileio.DiskFull(err) || ctx.Err() != nil:
			return did, done, pathError("share", filepath.Join(t.dir, t.name), err)
		default:
			did.Skipped++
		}
	}
	return did, done, nil
}

func (t twin) takeBlocksOf(ctx context.Context, source *os.File, size int64) (freed int64, err error) {
	f, err := t.open(ctx)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	if t.blocks.isShared { // it may be the last owner by now
		t.blocks = blockUseOf(f, size)
	}
	failpoint.Reached("share")
	// The kernel holds up writers for the length of a call.
	const mostAtOnce = 16 << 20
	for offset := int64(0); offset < size; offset += mostAtOnce {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		if err := shareRange(source, f, offset, min(mostAtOnce, size-offset)); err != nil {
			return 0, err
		}
	}
	return t.blocks.own, nil
}

// Glance is a quick look at a file, for guessing what a Sharer would gain.
type Glance struct {
	Content uint64 // sums up its size and its first bytes
	Layout  uint64 // the same for files that share all their blocks with each other; 0 if it has any of its own
}

// GlanceAt looks at the file at path.
func GlanceAt(ctx context.Context, path string) (Glance, error) {
	const enough = 64 << 10
	var n Node
	if _, err := stat(unix.AT_FDCWD, path, &n); err != nil {
		return Glance{}, err
	}
	if !n.IsFile() {
		return Glance{}, errReplaced
	}
	file := sharedFile{dir: filepath.Dir(path), name: filepath.Base(path), inode: n.Inode}
	f, err := file.open(ctx)
	if err != nil {
		return Glance{}, err
	}
	defer f.Close()
	start, err := sumOf(ctx, f, min(n.Size, enough))
	return Glance{Content: mix(start, uint64(n.Size)), Layout: blockUseOf(f, n.Size).layout}, err
}
