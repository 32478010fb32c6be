package archive

import (
	"context"
	"io"
	"slices"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

// StillArchived walks dir, and returns the entries that are as that area of the archive has them, or
// are its dropped build output. It stands in for the walk of a removal that was killed.
func (a *Archive) StillArchived(ctx context.Context, area Area, dir string) (*folder.Node, error) {
	root, err := folder.Walk(ctx, dir)
	if err != nil {
		return nil, err
	}
	unchanged := map[*folder.Node]bool{}
	note := func(of Area, e folder.Entry, _ io.Reader) error {
		sizeKnown := e.LinkTo == ""
		switch of {
		case StrippedIndex:
			of = InAdmin
			e.Path = git.IndexName
			sizeKnown = false
		case Listed:
			of = InWorktree
		}
		if n := root.Find(e.Path); n != nil && of == area {
			unchanged[n] = looksLike(n, e, sizeKnown)
		}
		return nil
	}
	err = a.allEntries(ctx, note)
	if err == nil {
		err = a.keptEntries(note)
	}
	return root.Filter("", func(rel string, n *folder.Node) bool {
		if same, archived := unchanged[n]; archived || area == InAdmin {
			return same
		}
		return a.dropped(rel, n)
	}), err
}

func looksLike(n *folder.Node, e folder.Entry, sizeKnown bool) bool {
	switch {
	case n.Type() != e.Type():
		return false
	case n.IsDir(): // the deletion itself changes the modes and times of folders
		return true
	case n.IsFile() && sizeKnown && n.Size != e.Size:
		return false
	}
	return uint32(n.Mode) == e.Mode && n.ModTime().Equal(e.Modified)
}

// dropped reports whether an entry is build output that was there when the archive was written.
func (a *Archive) dropped(rel string, n *folder.Node) bool {
	inside := slices.ContainsFunc(a.Dropped, func(build text.Raw) bool { return pathname.Within(rel, string(build)) })
	return inside && (n.IsDir() || n.Changed <= a.Created.UnixNano() || n.ModTime().Before(a.Created))
}
