package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// compare reads a new archive back, and checks it against the worktree entry by entry.
func (a *Archive) compare(ctx context.Context, c *committer, plan storagePlan) error {
	if err := a.checkBundle(); err != nil {
		return err
	}
	work, admin := treesOf(c.Worktree)
	check := comparison{plan: plan, found: map[*folder.Node]bool{}, buf: make([]byte, 128<<10)}
	defer check.close()
	err := a.Entries(ctx, func(area Area, e folder.Entry, content io.Reader) error {
		switch area {
		case StrippedIndex:
			check.found[admin.root.Child(git.IndexName)] = true
			return nil
		case InAdmin:
			if err := checkAdminEntry(e); err != nil {
				return err
			}
			return check.entry(admin, e, content)
		}
		return check.entry(work, e, content)
	})
	if err != nil {
		return err
	}
	for _, t := range []tree{work, admin} {
		if err := check.findsAll(ctx, t); err != nil {
			return err
		}
	}
	if a.Bundle == nil {
		return nil
	}
	scratch, err := c.Repo.Scratch(c.scratch + "/bundle")
	if err != nil {
		return err
	}
	return scratch.Unbundle(ctx, a.file(bundleName))
}

type comparison struct {
	plan    storagePlan
	found   map[*folder.Node]bool
	cursors map[Area]*folder.Cursor
	buf     []byte
}

func (c *comparison) close() {
	for _, cursor := range c.cursors {
		cursor.Close()
	}
}

func (c *comparison) findsAll(ctx context.Context, t tree) error {
	return t.each(ctx, func(_ *folder.Cursor, rel string, n *folder.Node) error {
		deadSocket := t.area == InAdmin && n.Type() == unix.S_IFSOCK
		if !c.found[n] && !c.plan.kept[n] && !deadSocket {
			return fmt.Errorf("it lacks %q", rel)
		}
		return nil
	})
}

func (c *comparison) entry(t tree, e folder.Entry, content io.Reader) (err error) {
	n := t.root
	if e.Path != "" {
		n = n.Find(e.Path)
	}
	if c.cursors[t.area] == nil {
		cursor, err := folder.OpenCursor(t.dir)
		if err != nil {
			return err
		}
		if c.cursors == nil {
			c.cursors = map[Area]*folder.Cursor{}
		}
		c.cursors[t.area] = cursor
	}
	same := n != nil && uint32(n.Mode) == e.Mode && n.ModTime().Equal(e.Modified)
	switch {
	case !same:
	case content == nil:
		same = n.Type() == unix.S_IFSOCK || (c.plan.blobs[n] != "" && n.Size == e.Size)
	case e.LinkTo != "":
		first := t.root.Find(e.LinkTo)
		same = c.found[first] && first.Inode == n.Inode
	case n.IsSymlink():
		var target string
		target, err = c.cursors[t.area].Readlink(e.Path)
		same = target == e.Target
	case n.IsFile():
		same, err = c.sameBytes(c.cursors[t.area], e.Path, content)
	}
	c.found[n] = true
	if err == nil && !same {
		err = fmt.Errorf("%q differs from the one on disk", e.Path)
	}
	return err
}

func (c *comparison) sameBytes(cursor *folder.Cursor, rel string, stored io.Reader) (bool, error) {
	f, err := cursor.Open(rel)
	if err != nil {
		return false, err
	}
	defer f.Close()
	ours := c.buf[:len(c.buf)/2]
	theirs := c.buf[len(c.buf)/2:]
	for {
		n, endOfOurs := io.ReadFull(stored, ours)
		m, endOfTheirs := io.ReadFull(f, theirs)
		if !bytes.Equal(ours[:n], theirs[:m]) {
			return false, nil
		}
		if endOfOurs != nil {
			return errors.Is(endOfTheirs, io.EOF) || errors.Is(endOfTheirs, io.ErrUnexpectedEOF), nil
		}
	}
}
