package archive

import (
	"archive/tar"
	"bytes"
	"context"
	"io"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
)

// minOmittedIndex is the fewest entries for which leaving an index out saves enough to matter.
const minOmittedIndex = 64

// packFiles stores the worktree, but for its build output, and its admin folder.
func (p *packer) packFiles(ctx context.Context, c *committer, plan storagePlan) error {
	index, err := c.redundantIndex(ctx)
	if err != nil {
		return err
	}
	work, admin := treesOf(c.Worktree)
	var listed []byte
	for _, t := range []tree{work, admin} {
		var members []member
		links := linker{}
		err := t.each(ctx, func(_ *folder.Cursor, rel string, n *folder.Node) error {
			switch {
			case plan.kept[n], n == index:
			case plan.blobs[n] == "" && n.Type() != unix.S_IFSOCK:
				members = append(members, links.member(rel, n))
			case t.area == InWorktree: // a socket in the admin folder is a dead fsmonitor's
				listed = appendListed(listed, entryOfNode(rel, n))
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := p.addMembers(ctx, mainStream, source{area: t.area, dir: t.dir}, members); err != nil {
			return err
		}
	}
	if index != nil {
		if err := p.addIndexMark(index); err != nil {
			return err
		}
	}
	return p.addFile(mainStream, &tar.Header{Name: string(Listed), Mode: 0o600}, listed)
}

// addIndexMark adds the empty member that stands for an index which git can make from the index tree.
func (p *packer) addIndexMark(index *folder.Node) error {
	header := &tar.Header{Name: string(StrippedIndex), Mode: int64(index.Mode & 0o7777)}
	if err := p.addFile(mainStream, header, nil); err != nil {
		return err
	}
	return p.addBytes(mainStream.times(), appendTimes(nil, header.Name, index))
}

// redundantIndex returns the index file if it says nothing that the index tree does not, or else nil.
func (c *committer) redundantIndex(ctx context.Context) (*folder.Node, error) {
	index := c.Files.Admin.Child(git.IndexName)
	if index == nil || !index.IsFile() || index.Links > 1 || len(c.indexed.Files) < minOmittedIndex {
		return nil, nil
	}
	isShared := func(n folder.Node) bool { return git.IsSharedIndex(n.Name) }
	if slices.ContainsFunc(c.Files.Admin.Children, isShared) || !slices.Equal(c.Files.Index, c.indexed.Files) {
		return nil, nil
	}
	undo, err := c.Git.HasResolveUndo(ctx)
	if err != nil || undo {
		return nil, err
	}
	return index, nil
}

// wholeIndex wraps visit, so that it sees a StrippedIndex as the admin folder's whole index.
func (a *Archive) wholeIndex(ctx context.Context, objects git.Client, tree git.Listing, visit Visitor) Visitor {
	return func(area Area, e folder.Entry, content io.Reader) error {
		if area != StrippedIndex {
			return visit(area, e, content)
		}
		e.Path = git.IndexName
		if !a.usesStore() {
			index, err := git.RebuildIndex(content, tree)
			if err != nil {
				return err
			}
			return visit(InAdmin, e, index)
		}
		return folder.WithTemp(ctx, func(dir string) error {
			index, err := objects.IndexOf(ctx, filepath.Join(dir, git.IndexName), a.IndexTree)
			if err != nil {
				return err
			}
			return visit(InAdmin, e, bytes.NewReader(index))
		})
	}
}
