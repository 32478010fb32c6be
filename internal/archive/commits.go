package archive

import (
	"cmp"
	"context"
	"os"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
)

// largeEdit is the size from which an edited file is not worth a second copy as a blob.
const largeEdit = 1 << 20

// committer makes the objects that an archive's refs point at.
type committer struct {
	*inventory.Worktree
	scratch  string // a folder for git's temporary files
	headTree git.OID
	tree     git.OID     // the index, as a tree
	indexed  git.Listing // what that tree holds
	commits  []git.Draft // named, and not yet stored

	staged        []git.Entry // where the index differs from HEAD
	unbundled     []git.OID   // the staged blobs that are kept alive by a link, and left out of the bundle
	hasLargeEdits bool        // the stash lacks some edits
}

// readIndex stores the index as a tree.
func (c *committer) readIndex(ctx context.Context) error {
	now, err := c.Git.Lookup(ctx, []string{"HEAD", "HEAD^{tree}"})
	if err != nil {
		return err
	}
	if now[0].ID != c.Head.Commit {
		return ErrChanged
	}
	c.headTree = now[1].ID
	if c.Files.Root == nil || len(c.Files.Changes) > 0 {
		if c.staged, err = c.Git.StagedEdits(ctx, c.Head.Commit); err != nil {
			return err
		}
	}
	if c.tree, err = c.Git.EditTree(ctx, c.scratch+"/index", c.headTree, c.staged); err != nil {
		return err
	}
	c.indexed, err = c.Git.ListTree(ctx, c.tree)
	return err
}

// editedTree stores the index tree with the edits to tracked files, as `git stash` would.
// A filtered file is left out: its plain text belongs in no object, and it is stored. So is a large one.
func (c *committer) editedTree(ctx context.Context, differing []string) (git.OID, error) {
	paths := slices.Clone(differing)
	for _, change := range c.Files.Changes {
		if change.Unstaged != '.' {
			paths = append(paths, change.Path)
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	filtered, err := c.Git.Filtered(ctx, paths)
	if err != nil {
		return "", err
	}
	var edits, files []git.Entry
	var names, large []string
	for _, path := range paths {
		e, tracked := c.indexed.File(path)
		if !tracked {
			continue
		}
		n := c.Files.Root.Find(path)
		switch {
		case n == nil || (!n.IsFile() && !n.IsSymlink()):
			edits = append(edits, git.Entry{Path: path})
		case n.IsSymlink():
			target, err := os.Readlink(c.Path + "/" + path)
			if err != nil {
				return "", err
			}
			id, err := c.Git.WriteBlob(ctx, target)
			if err != nil {
				return "", err
			}
			edits = append(edits, git.Entry{Path: path, Mode: git.ModeSymlink, ID: id})
		case filtered[path]:
		case n.Size >= largeEdit:
			large = append(large, path)
		default:
			files = append(files, git.Entry{Path: path, Mode: inventory.DiskMode(c.Git, n, e.Mode)})
			names = append(names, path)
		}
	}
	if err := c.findLargeEdits(ctx, large); err != nil {
		return "", err
	}
	ids, err := c.Git.HashFiles(ctx, names, true)
	if err != nil {
		return "", err
	}
	for i, e := range files {
		e.ID = ids[i]
		if old, _ := c.indexed.File(e.Path); e != old {
			edits = append(edits, e)
		}
	}
	return c.Git.EditTree(ctx, c.scratch+"/index", c.tree, edits)
}

// findLargeEdits looks whether any of the tracked files is edited, and stores nothing.
func (c *committer) findLargeEdits(ctx context.Context, paths []string) error {
	ids, err := c.Git.HashFiles(ctx, paths, false)
	if err != nil {
		return err
	}
	for i, path := range paths {
		if indexed, _ := c.indexed.File(path); indexed.ID != ids[i] {
			c.hasLargeEdits = true
		}
	}
	return nil
}

// draftCommit returns the id of a new commit, which writeRefs stores later with the others.
func (c *committer) draftCommit(tree git.OID, what string, parents ...git.OID) git.OID {
	message := what + " on " + text.Visible(cmp.Or(c.Head.Branch, "(no branch)"))
	draft := git.DraftCommit(tree, parents, c.Facts.LastActivity, message)
	c.commits = append(c.commits, draft)
	return draft.ID(c.Git.ObjectFormat())
}

// draftStash makes the commit that `git stash apply --index` can read.
func (c *committer) draftStash(edited git.OID) git.OID {
	index := c.draftCommit(c.tree, "index", c.Head.Commit)
	return c.draftCommit(edited, "worktree-care archive", c.Head.Commit, index)
}
