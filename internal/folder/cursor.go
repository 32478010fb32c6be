package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Cursor reaches the entries under a folder by relative path, through no symlink and no "..",
// so that it cannot leave the folder. It keeps the last path's parents open, which makes
// going through a tree in order cheap.
type Cursor struct {
	root  string
	names []string
	fds   []int // the root, then one for each name
}

// OpenCursor starts at dir.
func OpenCursor(dir string) (*Cursor, error) {
	fd, err := openDir(unix.AT_FDCWD, dir)
	if err != nil {
		return nil, pathError("open", dir, err)
	}
	return &Cursor{root: dir, fds: []int{fd}}, nil
}

// Close ends the cursor.
func (c *Cursor) Close() {
	c.closeFrom(0)
}

func (c *Cursor) closeFrom(depth int) {
	for _, fd := range c.fds[depth:] {
		_ = unix.Close(fd)
	}
	c.fds = c.fds[:depth]
	c.names = c.names[:max(depth-1, 0)]
}

// at calls use with the open parent of rel and its name there. The root is "".
func (c *Cursor) at(op, rel string, use func(parent int, name string) error) error {
	if rel == "" {
		return pathError(op, c.root, use(c.fds[0], "."))
	}
	names := strings.Split(rel, "/")
	for depth, name := range names {
		if name == "" || name == "." || name == ".." {
			return fmt.Errorf("the path %q leads outside its folder", rel)
		}
		isLast := depth == len(names)-1
		alreadyOpen := depth < len(c.names) && c.names[depth] == name
		if isLast || alreadyOpen {
			continue
		}
		c.closeFrom(depth + 1)
		fd, err := openDir(c.fds[depth], name)
		if err != nil {
			return pathError(op, c.root+"/"+rel, err)
		}
		c.fds = append(c.fds, fd)
		c.names = append(c.names, name)
	}
	last := len(names) - 1
	err := use(c.fds[last], names[last])
	return pathError(op, c.root+"/"+rel, err)
}

func (c *Cursor) open(rel string, flags int) (f *os.File, err error) {
	err = c.at("open", rel, func(parent int, name string) error {
		fd, err := unix.Openat(parent, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0o600)
		if err == nil {
			f = os.NewFile(uintptr(fd), c.root+"/"+rel)
		}
		return err
	})
	return f, err
}

// Open is OpenUnnoticed for a file or folder. A FIFO put in its place does not make it wait.
func (c *Cursor) Open(rel string) (*os.File, error) {
	f, err := c.open(rel, unix.O_RDONLY|unix.O_NONBLOCK|keepAccessTime)
	if errors.Is(err, fs.ErrPermission) {
		return c.open(rel, unix.O_RDONLY|unix.O_NONBLOCK)
	}
	return f, err
}

// Readlink returns the target of a symlink.
func (c *Cursor) Readlink(rel string) (target string, err error) {
	err = c.at("readlink", rel, func(parent int, name string) error {
		buf := make([]byte, unix.PathMax)
		n, err := unix.Readlinkat(parent, name, buf)
		target = string(buf[:max(n, 0)])
		return err
	})
	return target, err
}

// Stat describes an entry, without what is in it.
func (c *Cursor) Stat(rel string) (*Node, error) {
	n := new(Node)
	return n, c.at("stat", rel, func(parent int, name string) error {
		_, err := stat(parent, name, n)
		return err
	})
}
