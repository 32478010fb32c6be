package archive

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// checkPart compares a file of the archive with the manifest.
func (a *Archive) checkPart(name string, want Part) error {
	f, err := a.openPart(name, want)
	if err != nil {
		return damaged(a.Dir, name, err)
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil || hex.EncodeToString(h.Sum(nil)) != want.SHA256 {
		return damaged(a.Dir, name, cmp.Or(err, errors.New("its checksum does not match")))
	}
	return nil
}

// openPart refuses, before any reading or waiting, what is not a file of the right size.
func (a *Archive) openPart(name string, want Part) (*os.File, error) {
	switch info, err := os.Stat(a.file(name)); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() != want.Size:
		return nil, fmt.Errorf("it has %d bytes, not %d", info.Size(), want.Size)
	}
	return os.Open(a.file(name))
}

// CheckFiles verifies the part that has no second copy.
func (a *Archive) CheckFiles() error { return a.checkPart(filesName, a.Files) }

func (a *Archive) checkBundle() error {
	if a.Bundle == nil {
		return nil
	}
	return a.checkPart(bundleName, *a.Bundle)
}

// Verify checks every part, and, given the repository, that it still has what a restore takes from it.
func (a *Archive) Verify(ctx context.Context, repo *git.Repo) (problems []error) {
	for _, err := range []error{a.CheckFiles(), a.checkBundle(), a.checkKept()} {
		if err != nil {
			problems = append(problems, err)
		}
	}
	if repo == nil || len(problems) > 0 {
		return problems
	}
	err := a.withObjects(ctx, repo, func(objects git.Client) error {
		return a.extract(ctx, objects, func(Area, folder.Entry, io.Reader) error { return nil })
	})
	if err != nil {
		problems = append(problems, err)
	}
	return problems
}

// compare reads a new archive back, and checks it against the worktree entry by entry.
func (a *Archive) compare(ctx context.Context, c *committer, plan storagePlan) error {
	if err := errors.Join(a.CheckFiles(), a.checkBundle()); err != nil {
		return err
	}
	work, admin := treesOf(c.Worktree)
	check := comparison{plan: plan, found: map[*folder.Node]bool{}, buf: make([]byte, 128<<10)}
	defer check.close()
	err := a.Entries(ctx, wholeIndex(c.indexed, func(area Area, e folder.Entry, content io.Reader) error {
		if area == InAdmin {
			return cmp.Or(checkAdminEntry(e), check.entry(admin, e, content))
		}
		return check.entry(work, e, content)
	}))
	for _, t := range []tree{work, admin} {
		err = cmp.Or(err, t.each(ctx, func(_ *folder.Cursor, rel string, n *folder.Node) error {
			if !check.found[n] && !plan.kept[n] && (t.area != InAdmin || n.Type() != unix.S_IFSOCK) {
				return fmt.Errorf("it lacks %q", rel)
			}
			return nil
		}))
	}
	if err != nil || a.Bundle == nil {
		return err
	}
	scratch, err := c.Repo.Scratch(c.scratch + "/bundle")
	if err != nil {
		return err
	}
	return scratch.Unbundle(ctx, a.file(bundleName))
}

// checkBlobs reads the blobs that stand in for files: the file may be the last sound copy.
func (wr *Writer) checkBlobs(ctx context.Context, repo git.Client, plan storagePlan) error {
	var unchecked []git.OID
	for _, id := range plan.blobs {
		if _, sound := wr.soundBlobs.Load(blobKey{repo.GitDir, id}); !sound {
			unchecked = append(unchecked, id)
		}
	}
	slices.Sort(unchecked)
	unchecked = slices.Compact(unchecked)
	if err := repo.ReadBlobs(ctx, unchecked, func(int, int64, io.Reader) error { return nil }); err != nil {
		return err
	}
	for _, id := range unchecked {
		wr.soundBlobs.Store(blobKey{repo.GitDir, id}, true)
	}
	return nil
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
	if c.found[n] = true; err == nil && !same {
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
	for ours, theirs := c.buf[:len(c.buf)/2], c.buf[len(c.buf)/2:]; ; {
		n, endOfOurs := io.ReadFull(stored, ours)
		m, endOfTheirs := io.ReadFull(f, theirs)
		if same := bytes.Equal(ours[:n], theirs[:m]); !same || endOfOurs != nil {
			return same && (errors.Is(endOfTheirs, io.EOF) || errors.Is(endOfTheirs, io.ErrUnexpectedEOF)), nil
		}
	}
}
