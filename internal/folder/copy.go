package folder

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
)

// copyWorkers is how many work beyond one for each core. A clone waits for the file system's locks and log.
const copyWorkers = 2

// Copy makes the new folder to with the files, folders and symlinks that a walk saw in from. All get one mtime,
// and no two are hard links. It reports whether the files are clones, which share their blocks until they are
// written. After an error, the caller deletes what was made.
func Copy(ctx context.Context, from, to string, seen *Node, modified time.Time) (cloned bool, err error) {
	if err := os.Mkdir(to, 0o777); err != nil {
		return false, err
	}
	var made Node
	if _, err := stat(unix.AT_FDCWD, to, &made); err != nil {
		return false, pathError("stat", to, err)
	}
	c := &copier{
		umask: ^uint32(made.Mode) & 0o777,
		times: []unix.Timespec{unix.NsecToTimespec(time.Now().UnixNano()), unix.NsecToTimespec(modified.UnixNano())},
	}
	activeWorkers.Add(1)
	defer activeWorkers.Add(-1)
	source := entryAt{parent: unix.AT_FDCWD, name: from}
	target := entryAt{parent: unix.AT_FDCWD, name: to}
	err = c.fillFolder(ctx, from, source, target, seen)
	return c.cloned.Load() && !c.cannotClone.Load(), err
}

// CanClone reports whether a copy from one folder to the other is likely to be a clone.
func CanClone(from, to string) bool {
	source, sourceErr := DiskOf(from)
	target, targetErr := DiskOf(to)
	return sourceErr == nil && targetErr == nil && source.Mount == target.Mount && FileSystemOf(to).Clones
}

// entryAt is a name in an open folder.
type entryAt struct {
	parent int
	name   string
}

type copier struct {
	umask               uint32 // the permissions that a new entry does not get unless they are set afterwards
	times               []unix.Timespec
	cloned, cannotClone atomic.Bool
}

func (n *Node) permissions() uint32 { return uint32(n.Mode) & 0o777 }

func (c *copier) setTime(at entryAt) error {
	return unix.UtimesNanoAt(at.parent, at.name, c.times, unix.AT_SYMLINK_NOFOLLOW)
}

// fillFolder copies the entries of the folder dir, whose path is only for errors, into one that is there.
func (c *copier) fillFolder(ctx context.Context, path string, from, to entryAt, dir *Node) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	source, err := openDir(from.parent, from.name)
	if err != nil {
		return pathError("copy", path, err)
	}
	defer unix.Close(source)
	target, err := openDir(to.parent, to.name)
	if err != nil {
		return pathError("copy", path, err)
	}
	defer unix.Close(target)

	// The folders come first, so that other cores have work while this one copies the files.
	group := workGroup{extraWorkers: copyWorkers}
	for i := range dir.Children {
		if n := &dir.Children[i]; n.IsDir() {
			group.run(func() error {
				return c.copyFolder(ctx, path+"/"+n.Name, entryAt{source, n.Name}, entryAt{target, n.Name}, n)
			})
		}
	}
	err = c.copyLeaves(path, source, target, dir)
	if groupErr := group.wait(); groupErr != nil {
		return groupErr
	}
	if err != nil {
		return err
	}
	if err := unix.Fchmod(target, dir.permissions()); err != nil {
		return pathError("copy", path, err)
	}
	return pathError("copy", path, c.setTime(to))
}

func (c *copier) copyFolder(ctx context.Context, path string, from, to entryAt, dir *Node) error {
	if !c.cannotClone.Load() && cloneEntry(from, to) {
		c.cloned.Store(true)
		return pathError("copy", path, c.setTimes(to, dir))
	}
	if err := unix.Mkdirat(to.parent, to.name, 0o700); err != nil {
		return pathError("copy", path, err)
	}
	return c.fillFolder(ctx, path, from, to, dir)
}

// setTimes is for an entry that was cloned with all beneath it.
func (c *copier) setTimes(at entryAt, n *Node) error {
	if len(n.Children) > 0 {
		dir, err := openDir(at.parent, at.name)
		if err != nil {
			return err
		}
		defer unix.Close(dir)
		for i := range n.Children {
			if err := c.setTimes(entryAt{dir, n.Children[i].Name}, &n.Children[i]); err != nil {
				return err
			}
		}
	}
	return c.setTime(at)
}

// copyLeaves copies the files and symlinks of one open folder into another.
func (c *copier) copyLeaves(path string, source, target int, dir *Node) error {
	for i := range dir.Children {
		n := &dir.Children[i]
		from := entryAt{source, n.Name}
		to := entryAt{target, n.Name}
		var err error
		switch {
		case n.IsFile():
			err = c.copyFile(from, to, n)
		case n.IsSymlink():
			err = copySymlink(from, to)
		default:
			continue
		}
		if err == nil {
			err = c.setTime(to)
		}
		if err != nil {
			return pathError("copy", path+"/"+n.Name, err)
		}
	}
	return nil
}

func copySymlink(from, to entryAt) error {
	buf := make([]byte, unix.PathMax)
	length, err := unix.Readlinkat(from.parent, from.name, buf)
	if err != nil {
		return err
	}
	return unix.Symlinkat(string(buf[:length]), to.parent, to.name)
}

func (c *copier) copyFile(from, to entryAt, n *Node) error {
	failpoint.Reached("copy")
	if !c.cannotClone.Load() && cloneEntry(from, to) {
		c.cloned.Store(true)
		return nil
	}
	const flags = unix.O_NOFOLLOW | unix.O_CLOEXEC
	fd, err := unix.Openat(from.parent, from.name, unix.O_RDONLY|unix.O_NONBLOCK|flags, 0)
	if err != nil {
		return err
	}
	source := os.NewFile(uintptr(fd), from.name)
	defer source.Close()
	fd, err = unix.Openat(to.parent, to.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|flags, n.permissions())
	if err != nil {
		return err
	}
	target := os.NewFile(uintptr(fd), to.name)
	err = c.fillFile(source, target, n)
	if closeErr := target.Close(); err == nil {
		err = closeErr
	}
	return err
}

func (c *copier) fillFile(source, target *os.File, n *Node) error {
	if n.permissions()&c.umask != 0 {
		if err := target.Chmod(os.FileMode(n.permissions())); err != nil {
			return err
		}
	}
	if n.Size == 0 {
		return nil
	}
	if !c.cannotClone.Load() && cloneContent(source, target) {
		c.cloned.Store(true)
		return nil
	}
	c.cannotClone.Store(true)
	_, err := io.CopyN(target, source, n.Size)
	return err
}
