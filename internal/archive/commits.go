package archive

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// committer makes the objects that an archive's refs point at.
type committer struct {
	*inventory.Worktree
	scratch  string // a folder for git's temporary files
	headTree git.OID
	tree     git.OID     // the index, as a tree
	indexed  git.Listing // what that tree holds
	commits  []git.Draft // named, and not yet stored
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
	var staged []git.Entry
	if c.Files.Root == nil || len(c.Files.Changes) > 0 {
		if staged, err = c.Git.StagedEdits(ctx, c.Head.Commit); err != nil {
			return err
		}
	}
	if c.tree, err = c.Git.EditTree(ctx, c.scratch+"/index", c.headTree, staged); err != nil {
		return err
	}
	c.indexed, err = c.Git.ListTree(ctx, c.tree)
	return err
}

// editedTree stores the index tree with the edits to tracked files, as `git stash` would.
// A filtered file is left out: its plain text belongs in no object, and the tar has it.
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
	var names []string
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
			if err == nil {
				e.ID, err = c.Git.WriteBlob(ctx, target)
			}
			if err != nil {
				return "", err
			}
			edits = append(edits, git.Entry{Path: path, Mode: git.ModeSymlink, ID: e.ID})
		case !filtered[path]:
			files, names = append(files, git.Entry{Path: path, Mode: inventory.DiskMode(c.Git, n, e.Mode)}), append(names, path)
		}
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

func (c *committer) commit(tree git.OID, what string, parents ...git.OID) git.OID {
	draft := git.DraftCommit(tree, parents, c.Facts.LastActivity, what+" on "+text.Visible(cmp.Or(c.Head.Branch, "(no branch)")))
	c.commits = append(c.commits, draft)
	return draft.ID(c.Git.ObjectFormat())
}

// stash makes the commit that `git stash apply --index` can read.
func (c *committer) stash(edited git.OID) git.OID {
	return c.commit(edited, "worktree-care archive", c.Head.Commit, c.commit(c.tree, "index", c.Head.Commit))
}

// extras is the objects that the admin folder names and the stash does not keep alive.
// If gc took one, putting the folder back would break fsck and gc for the whole repository.
type extras struct {
	commits, tags []git.OID
	others        []git.Object
}

func (c *committer) findExtras(ctx context.Context) (x extras, err error) {
	named, err := c.Repo.NamedObjects(ctx, c.Admin, c.scratch+"/refs")
	if err != nil {
		return x, err
	}
	inIndex, err := c.Git.IndexedObjects(ctx)
	if err != nil {
		return x, err
	}
	alive := map[git.OID]bool{c.Head.Commit: true, c.headTree: true}
	for _, e := range c.indexed.Files {
		alive[e.ID] = true
	}
	for _, id := range c.indexed.Folders {
		alive[id] = true
	}
	var unknown []string
	for _, id := range slices.Concat(named, inIndex) {
		if !alive[id] {
			alive[id], unknown = true, append(unknown, string(id))
		}
	}
	objects, err := c.Git.Lookup(ctx, unknown)
	if err != nil {
		return x, err
	}
	if objects, err = c.worthKeeping(ctx, objects); err != nil {
		return x, err
	}
	for _, object := range objects {
		switch object.Type {
		case git.CommitObject:
			x.commits = append(x.commits, object.ID)
		case git.TagObject:
			x.tags = append(x.tags, object.ID)
		default:
			x.others = append(x.others, object)
		}
	}
	return x, nil
}

// worthKeeping leaves out HEAD's ancestors, and what gc has already taken in whole or in part.
func (c *committer) worthKeeping(ctx context.Context, objects []git.Object) ([]git.Object, error) {
	beyondHead := func(objects ...git.Object) git.Range {
		r := git.Range{Not: []git.OID{c.Head.Commit}}
		for _, object := range objects {
			r.From = append(r.From, object.ID)
		}
		return r
	}
	objects = slices.DeleteFunc(objects, func(o git.Object) bool { return o.ID == "" })
	// Walking fails on a commit whose parent is gone, which the check below then sorts out.
	if beyond, err := c.Git.CommitIDs(ctx, beyondHead(objects...)); err == nil {
		objects = slices.DeleteFunc(objects, func(o git.Object) bool { return o.Type == git.CommitObject && !slices.Contains(beyond, o.ID) })
	}
	if whole, err := c.Git.Whole(ctx, beyondHead(objects...)); whole || err != nil {
		return objects, err
	}
	var kept []git.Object
	for _, object := range objects {
		if whole, err := c.Git.Whole(ctx, beyondHead(object)); err != nil {
			return nil, err
		} else if whole {
			kept = append(kept, object)
		}
	}
	return kept, nil
}

// keepRefs returns the refs that keep the extras alive: one commit, and a ref for each tag, which no commit can hold.
func (c *committer) keepRefs(ctx context.Context, id string, x extras) (refs []Pair, err error) {
	if len(x.commits)+len(x.others) > 0 {
		holder, err := c.Git.WriteHolder(ctx, x.others)
		if err != nil {
			return nil, err
		}
		keep := c.commit(holder, "worktree-care keep", append([]git.OID{c.Head.Commit}, x.commits...)...)
		refs = append(refs, Pair{text.Raw(keepPrefix + id), text.Raw(keep)})
	}
	for i, tag := range x.tags {
		refs = append(refs, Pair{text.Raw(fmt.Sprintf("%s%s+%d", keepPrefix, id, i+1)), text.Raw(tag)})
	}
	return refs, nil
}

// orphaned reports whether any of the commits will be in the archive alone.
func (c *committer) orphaned(ctx context.Context, commits []git.OID) (bool, error) {
	r := git.Range{From: commits, NotNamed: true}
	if len(commits) > 0 && c.Head.Branch != "" && !policy.DeletesBranch(c.Settings, c.Facts.Work) {
		log, err := c.Repo.BranchLog(ctx, c.Head.Branch)
		if err != nil {
			return false, err
		}
		// What was amended or rebased away stays in the branch's own reflog.
		r.From = slices.DeleteFunc(slices.Clone(commits), func(id git.OID) bool {
			return slices.ContainsFunc(log, func(e git.LogEntry) bool { return e.Commit == id })
		})
	}
	only, err := c.Git.CommitIDs(ctx, r)
	return len(only) > 0, err
}
