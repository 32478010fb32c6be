package archive

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
)

// A linked dependency folder lies in the archive's folder as it is. It has no checksums, since an edit elsewhere
// writes through a hard link, as it did before the move.

const linkedPrefix = "linked-"

// LinkedDir is the place of the dependency folder with that index, in the archive in dir.
func LinkedDir(dir string, index int) string {
	return filepath.Join(dir, linkedPrefix+string(dependencyStream(index)))
}

// LinkedDir is where the folder is, if it is a linked one.
func (h StoredDependency) LinkedDir() string { return LinkedDir(h.Archive.Dir, h.index) }

// NoteReturned records, in the archive in dir, that linked folders are about to be moved out. The archive has each
// for as long as it is there, and its absence is no damage from now on.
func NoteReturned(dir string, indexes []int) error {
	if len(indexes) == 0 {
		return nil
	}
	return amendManifest(dir, func(stored *Archive) error {
		for _, index := range indexes {
			if index >= len(stored.Dependencies) {
				return fs.ErrInvalid
			}
			stored.Dependencies[index].Returned = true
		}
		return nil
	})
}

// Index is the folder's place among those of its archive.
func (h StoredDependency) Index() int { return h.index }

// CheckLinked refuses a symlink, which would lead a restore to somebody else's files.
func (h StoredDependency) CheckLinked() error {
	info, err := os.Lstat(h.LinkedDir())
	if err == nil && !info.IsDir() {
		err = errors.New("it is not a folder")
	}
	if err != nil {
		return damaged(h.Archive.Dir, filepath.Base(h.LinkedDir()), err)
	}
	return nil
}

func (a *Archive) checkLinked() error {
	for _, held := range a.Folders() {
		if d := held.About(); d.Linked && !d.isGone() {
			if err := held.CheckLinked(); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkedMembers lists the entries of a linked folder as they are now.
func (h StoredDependency) linkedMembers(ctx context.Context) ([]member, error) {
	if err := h.CheckLinked(); err != nil {
		return nil, err
	}
	root, err := folder.Walk(ctx, h.LinkedDir())
	if err != nil {
		return nil, err
	}
	return membersOf(root), nil
}

// linkedEntries is Entries for a linked folder.
func (h StoredDependency) linkedEntries(ctx context.Context, visit fileUser) error {
	members, err := h.linkedMembers(ctx)
	if err != nil {
		return err
	}
	cursor, err := folder.OpenCursor(h.LinkedDir())
	if err != nil {
		return err
	}
	defer cursor.Close()
	links := linker{}
	for _, m := range members {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := links.member(m.rel, m.node).read(cursor, func(e folder.Entry, f *os.File) error {
			if e.Type() != unix.S_IFREG || f == nil {
				return visit(e, strings.NewReader(""))
			}
			return visit(e, f)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
