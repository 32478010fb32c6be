package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/failpoint"
)

// Entry describes something to make.
type Entry struct {
	Path       string
	Mode       uint32 // type and permissions, as in st_mode
	UID, GID   int
	Size       int64
	Modified   time.Time
	Target     string // of a symlink
	LinkTo     string // the earlier entry of which this is a hard link
	Attributes map[string]string
}

// Type returns one of the unix.S_IF* values.
func (e Entry) Type() uint32 { return e.Mode & unix.S_IFMT }

// Builder makes entries under a folder, and never replaces one.
type Builder struct {
	cursor *Cursor
	dirs   []Entry
	buf    []byte
	exact  bool // see NewExactBuilder
	// Stripped has the paths of the entries with an extended attribute that the file system did not take.
	Stripped []string
}

// NewBuilder starts in dir, which must exist.
func NewBuilder(dir string) (*Builder, error) {
	cursor, err := OpenCursor(dir)
	return &Builder{cursor: cursor, buf: make([]byte, 64<<10)}, err
}

// NewExactBuilder is NewBuilder for entries that must inherit no ACL from the folders above them.
func NewExactBuilder(dir string) (*Builder, error) {
	b, err := NewBuilder(dir)
	b.exact = true
	return b, err
}

// Add makes an entry, whose parent must be there. Content is read for a regular file.
// A file that is already there gives fs.ErrExist; a folder is used as it is.
func (b *Builder) Add(e Entry, content io.Reader) error {
	failpoint.Reached("create")
	var err error
	switch {
	case e.LinkTo != "":
		return b.link(e)
	case e.Type() == unix.S_IFDIR:
		return b.mkdir(e)
	case e.Type() == unix.S_IFREG:
		return b.file(e, content)
	case e.Type() == unix.S_IFLNK:
		err = b.cursor.at("symlink", e.Path, func(parent int, name string) error {
			return unix.Symlinkat(e.Target, parent, name)
		})
	case e.Type() == unix.S_IFIFO || e.Type() == unix.S_IFSOCK:
		err = b.cursor.at("make", e.Path, func(parent int, name string) error {
			return makeSpecial(parent, name, b.cursor.root+"/"+e.Path, e.Mode)
		})
		if errors.Is(err, errors.ErrUnsupported) {
			return nil
		}
	default:
		err = fmt.Errorf("%q has the unknown mode %o", e.Path, e.Mode)
	}
	if err != nil {
		return err
	}
	return b.cursor.at("finish", e.Path, func(parent int, name string) error {
		_ = unix.Fchownat(parent, name, e.UID, e.GID, unix.AT_SYMLINK_NOFOLLOW) // only root may give files away
		if e.Type() != unix.S_IFLNK {
			if err := unix.Fchmodat(parent, name, e.Mode&0o7777, 0); err != nil {
				return err
			}
		}
		return setTime(parent, name, e)
	})
}

func (b *Builder) mkdir(e Entry) error {
	err := b.cursor.at("mkdir", e.Path, func(parent int, name string) error {
		return unix.Mkdirat(parent, name, 0o700)
	})
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	dir, openErr := b.cursor.open(e.Path, unix.O_RDONLY|unix.O_DIRECTORY)
	if openErr != nil {
		if err != nil { // what is there is no folder
			return err
		}
		return openErr
	}
	defer dir.Close()
	if b.exact {
		dropACLs(dir)
	}
	_ = dir.Chmod(0o700) // one that was already there may be read-only, or someone else's
	b.dirs = append(b.dirs, e)
	return nil
}

func (b *Builder) file(e Entry, content io.Reader) error {
	f, err := b.cursor.open(e.Path, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	if b.exact && !strings.Contains(e.Path, "/") { // the folders that we made pass nothing on
		dropACLs(f)
	}
	err = copySparse(f, content, b.buf)
	if err == nil {
		err = b.finish(f, e)
	}
	closeErr := f.Close()
	err = errors.Join(err, closeErr)
	if err != nil { // leave no partial file
		_ = b.cursor.at("delete", e.Path, func(parent int, name string) error {
			return unix.Unlinkat(parent, name, 0)
		})
	}
	return err
}

func (b *Builder) link(e Entry) error {
	source, err := OpenCursor(b.cursor.root)
	if err != nil {
		return err
	}
	defer source.Close()
	return source.at("link", e.LinkTo, func(oldParent int, oldName string) error {
		var n Node
		if _, err := stat(oldParent, oldName, &n); err != nil {
			return err
		}
		if !n.IsFile() { // or a symlink could pass for a file
			return unix.EINVAL
		}
		return b.cursor.at("link", e.Path, func(parent int, name string) error {
			return unix.Linkat(oldParent, oldName, parent, name, 0)
		})
	})
}

// finish gives an open file or folder its owner, attributes, mode and time, in the order in which none undoes another.
func (b *Builder) finish(f *os.File, e Entry) error {
	fd := int(f.Fd())
	setOwner(f, e.UID, e.GID)
	complete := setAttributes(f, e.Attributes)
	if !complete {
		b.Stripped = append(b.Stripped, filepath.Clean(e.Path))
	}
	err := b.cursor.at("set the time of", e.Path, func(parent int, name string) error {
		return setTime(parent, name, e)
	})
	if err != nil {
		return err
	}
	return pathError("chmod", f.Name(), unix.Fchmod(fd, e.Mode&0o7777))
}

func setTime(parent int, name string, e Entry) error {
	modified, err := unix.TimeToTimespec(e.Modified)
	if err != nil {
		return err
	}
	accessed := unix.NsecToTimespec(time.Now().UnixNano())
	return unix.UtimesNanoAt(parent, name, []unix.Timespec{accessed, modified}, unix.AT_SYMLINK_NOFOLLOW)
}

// Close gives the folders their modes and times, which had to wait for their content.
// It finishes all that it can, and returns the first error.
func (b *Builder) Close() error {
	defer b.cursor.Close()
	var firstErr error
	for _, e := range slices.Backward(b.dirs) {
		err := b.finishDir(e)
		if firstErr == nil {
			firstErr = err
		}
	}
	return firstErr
}

func (b *Builder) finishDir(e Entry) error {
	dir, err := b.cursor.Open(e.Path)
	if err != nil {
		return err
	}
	finishErr := b.finish(dir, e)
	closeErr := dir.Close()
	return errors.Join(finishErr, closeErr)
}

// MakeParents makes the folders above the entry rel of root that are not there. It follows no symlink.
func MakeParents(root, rel string) error {
	cursor, err := OpenCursor(root)
	if err != nil {
		return err
	}
	defer cursor.Close()
	for end, char := range rel {
		if char != '/' {
			continue
		}
		err := cursor.at("mkdir", rel[:end], func(parent int, name string) error {
			return unix.Mkdirat(parent, name, 0o777)
		})
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return cursor.at("open", rel, func(int, string) error { return nil })
}
