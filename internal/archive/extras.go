package archive

import (
	"context"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/policy"
)

// extras is the objects that the admin folder names and the main ref does not keep alive.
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
			alive[id] = true
			unknown = append(unknown, string(id))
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
	beyond, err := c.Git.CommitIDs(ctx, beyondHead(objects...))
	if err == nil {
		objects = slices.DeleteFunc(objects, func(o git.Object) bool {
			return o.Type == git.CommitObject && !slices.Contains(beyond, o.ID)
		})
	}
	allWhole, err := c.Git.Whole(ctx, beyondHead(objects...))
	if allWhole || err != nil {
		return objects, err
	}
	var kept []git.Object
	for _, object := range objects {
		whole, err := c.Git.Whole(ctx, beyondHead(object))
		if err != nil {
			return nil, err
		}
		if whole {
			kept = append(kept, object)
		}
	}
	return kept, nil
}

// tipsOf returns the commits that keep the extras alive, but for the tags. It makes one
// only for trees and blobs, which a bundle can build on no other way.
func (c *committer) tipsOf(ctx context.Context, x extras) ([]git.OID, error) {
	history, err := c.Git.Commits(ctx, git.Range{From: x.commits, Not: []git.OID{c.Head.Commit}})
	if err != nil {
		return nil, err
	}
	isParent := map[git.OID]bool{}
	for _, commit := range history {
		for _, parent := range commit.Parents {
			isParent[parent] = true
		}
	}
	commits := slices.DeleteFunc(slices.Clone(x.commits), func(id git.OID) bool { return isParent[id] })
	if len(x.others) > 0 {
		holder, err := c.Git.WriteHolder(ctx, x.others)
		if err != nil {
			return nil, err
		}
		commits = append(commits, c.draftCommit(holder, "worktree-care keep", c.Head.Commit))
	}
	return commits, nil
}

// orphaned reports whether any of the commits will be in the archive alone.
func (c *committer) orphaned(ctx context.Context, commits []git.OID) (bool, error) {
	r := git.Range{From: commits, NotNamed: true}
	if len(commits) > 0 && c.Head.Branch != "" && !policy.DeletesBranch(c.Settings, c.Facts) {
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
