package archive

import (
	"context"
	"io"
	"maps"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
)

// tree is a walked folder, with the entries that the archive must hold.
type tree struct {
	area    Area
	dir     string
	root    *folder.Node // nil for a worktree whose folder is gone
	dropped map[string]*folder.Node
}

// each visits every entry but build output, with a cursor to read it by.
func (t tree) each(ctx context.Context, see func(c *folder.Cursor, rel string, n *folder.Node) error) error {
	if t.root == nil {
		return nil
	}
	c, err := folder.OpenCursor(t.dir)
	if err != nil {
		return err
	}
	defer c.Close()
	t.root.Visit("", func(rel string, n *folder.Node) bool {
		if err == nil && t.dropped[rel] != n {
			if err = ctx.Err(); err == nil {
				err = see(c, rel, n)
			}
			return true
		}
		return false
	})
	return err
}

func treesOf(w *inventory.Worktree) (work, admin tree) {
	buildOutput := map[string]*folder.Node{}
	maps.Copy(buildOutput, w.Files.Droppable)
	for _, d := range w.Files.Dependencies {
		buildOutput[d.Path] = d.Node
	}
	return tree{InWorktree, w.Path, w.Files.Root, buildOutput}, tree{InAdmin, w.Admin, w.Files.Admin, nil}
}

// storagePlan says where the bytes of each file of the worktree will be.
type storagePlan struct {
	blobs     map[*folder.Node]git.OID // files that git already holds, byte for byte
	differing []string                 // tracked files that it does not
	// kept are the entries, of either folder, whose bytes stay alive elsewhere on the machine.
	kept   map[*folder.Node]bool
	stored int64
}

// planStorage hashes every tracked file, since no stat data and no index flag can be trusted with a deletion.
func planStorage(ctx context.Context, w *inventory.Worktree, indexed git.Listing) (storagePlan, error) {
	plan := storagePlan{blobs: map[*folder.Node]git.OID{}}
	work, _ := treesOf(w)
	links := map[uint64]int{}
	err := work.each(ctx, func(_ *folder.Cursor, _ string, n *folder.Node) error {
		if n.IsFile() && n.Links > 1 {
			links[n.Inode]++
		}
		return nil
	})
	if err != nil {
		return plan, err
	}
	format, buf := w.Git.ObjectFormat(), make([]byte, 64<<10)
	err = work.each(ctx, func(c *folder.Cursor, rel string, n *folder.Node) error {
		if !n.IsFile() {
			return nil
		}
		if e, tracked := indexed.File(rel); tracked {
			f, err := c.Open(rel)
			if err != nil {
				return err
			}
			defer f.Close()
			h := format.Blob(n.Size)
			if _, err := io.CopyBuffer(h, io.LimitReader(f, n.Size), buf); err != nil {
				return err
			}
			attributes, err := folder.Attributes(f)
			switch {
			case err != nil:
				return err
			case git.Sum(h) != e.ID:
				plan.differing = append(plan.differing, rel)
			case len(attributes) == 0 && links[n.Inode] <= 1:
				plan.blobs[n] = e.ID
				return nil
			}
		}
		plan.stored += n.Size
		return nil
	})
	return plan, err
}
