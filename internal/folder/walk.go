package folder

import (
	"context"
	"errors"
	"io/fs"
	"math/bits"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// busy counts the goroutines that are walking or deleting, across all trees.
var busy atomic.Int32

// crew runs work on another core while one is idle, and otherwise in place, so that
// one huge tree is spread out and many small ones are not.
type crew struct {
	more int32 // hands beyond one a core, for work that mostly waits for the disk
	wait sync.WaitGroup
	err  atomic.Pointer[error]
}

func (c *crew) do(work func() error) {
	run := func() {
		if err := work(); err != nil {
			c.err.CompareAndSwap(nil, &err)
		}
	}
	if int(busy.Add(1)-c.more) > runtime.GOMAXPROCS(0) {
		busy.Add(-1)
		run()
		return
	}
	c.wait.Go(func() {
		defer busy.Add(-1)
		run()
	})
}

// done waits for the work, lending this core out meanwhile, and returns the first error.
func (c *crew) done() error {
	busy.Add(-1)
	c.wait.Wait()
	busy.Add(1)
	if err := c.err.Load(); err != nil {
		return *err
	}
	return nil
}

func openDir(parent int, name string) (fd int, err error) {
	for {
		fd, err = unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// Walk reads the tree at path. It does not go into anything that is mounted there.
func Walk(ctx context.Context, path string) (*Node, error) {
	mounts, err := mountsUnder(path)
	if err != nil {
		return nil, err
	}
	root := new(Node)
	device, err := stat(unix.AT_FDCWD, path, root)
	if err != nil {
		return nil, pathError("stat", path, err)
	}
	root.Mount = root.Mount || mounts[path]
	if !root.IsDir() {
		return root, nil
	}
	busy.Add(1)
	defer busy.Add(-1)
	return root, walker{device: device, mounts: mounts, entries: new(atomic.Int64)}.read(ctx, unix.AT_FDCWD, path, path, root)
}

type walker struct {
	device  uint64
	mounts  map[string]bool
	entries *atomic.Int64
}

// largeTree is the number of entries from which memory matters more than the collector's time.
const largeTree = 300_000

func (w walker) read(ctx context.Context, parent int, name, path string, dir *Node) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	fd, err := openDir(parent, name)
	if errors.Is(err, unix.ENOENT) && parent != unix.AT_FDCWD {
		return nil // deleted since it was listed; a later walk will differ
	}
	if err != nil {
		return pathError("read", path, err)
	}
	defer unix.Close(fd)
	names, err := namesIn(fd)
	if err != nil {
		return pathError("read", path, err)
	}
	if total := w.entries.Add(int64(len(names))); total >= largeTree && total-int64(len(names)) < largeTree {
		debug.SetGCPercent(20)
	}
	slices.Sort(names)
	children := make([]Node, len(names))
	kept := 0
	for _, name := range names {
		child := &children[kept]
		device, err := stat(fd, name, child)
		if errors.Is(err, unix.ENOENT) {
			continue
		}
		if err != nil {
			return pathError("stat", path+"/"+name, err)
		}
		child.Name = name
		// A bind mount from the same disk has the same device, and a btrfs subvolume has another without being a mount.
		child.Mount = child.Mount || (len(w.mounts) > 0 && w.mounts[path+"/"+name])
		if child.IsDir() && device != w.device && !child.Mount {
			child.Mount = otherDeviceIsMount
			child.Pinned = child.Pinned || errors.Is(unix.Faccessat(fd, name, unix.W_OK, 0), unix.EROFS) // a read-only snapshot
		}
		kept++
	}
	dir.Children = children[:kept]
	var c crew
	for i := range dir.Children {
		if child := &dir.Children[i]; child.IsDir() && !child.Mount {
			c.do(func() error { return w.read(ctx, fd, child.Name, path+"/"+child.Name, child) })
		}
	}
	return c.done()
}

// fstatat is the stat that every system has.
func fstatat(parent int, name string, n *Node) (*unix.Stat_t, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(parent, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return nil, err
	}
	*n = Node{
		Size: st.Size, Disk: st.Blocks * 512, Inode: inodeID(uint64(st.Dev), st.Ino), Changed: st.Ctim.Nano(), Modified: st.Mtim,
		Links: uint32(st.Nlink), UID: st.Uid, GID: st.Gid, Mode: uint16(st.Mode),
	}
	return &st, nil
}

// inodeID tells files apart across devices too, since each subvolume numbers its inodes from the start.
// Both numbers are small, so reversing one keeps them out of each other's way.
func inodeID(device, inode uint64) uint64 { return inode ^ bits.Reverse64(device) }
