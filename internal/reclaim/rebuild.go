package reclaim

import (
	"cmp"
	"context"
	"errors"
	"os"

	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Rebuild makes the checkout of a missing managed worktree again.
func (e *Engine) Rebuild(ctx context.Context, it Item) error {
	r := it.Record
	byHand := "git -C " + text.Word(it.Repo.Path)
	forget := "; or forget it: " + text.Command("remove", "--force", r.ID)
	start := string(r.Base)
	if r.Branch != "" {
		start = git.BranchPrefix + string(r.Branch)
	}
	tip, err := it.Repo.Resolve(ctx, start+"^{commit}")
	switch {
	case err != nil:
		return err
	case r.State != task.Missing:
		return r.Unusable()
	case !r.Owned:
		return fault.Refused("not-owned", "%s was only attached, so its path is not ours to write", r.ID).
			Next("make it yourself: %s worktree add --force %s %s%s", byHand, text.Word(it.Path), text.Word(cmp.Or(string(r.Branch), string(r.Base))), forget)
	case tip == "":
		return fault.Refused("branch-gone", "the branch of %s is gone", r.ID).Next("make it again: %s branch %s COMMIT%s", byHand, text.Word(string(r.Branch)), forget)
	case it.Admin == "":
		_, err := e.create(ctx, it.Repo, it.Repo.Client, r.Record, false)
		return err
	}
	return e.refillFromIndex(ctx, it)
}

// refillFromIndex is for a worktree whose admin folder is left, and with it what was staged.
func (e *Engine) refillFromIndex(ctx context.Context, it Item) error {
	lock, err := e.hold(ctx, it.Path, true)
	if err != nil {
		return err
	}
	defer lock.Release()
	// Like a restore that never gets an admin folder of its own, it is undone by deleting what is aside.
	in := newIntent(restoring, it.Repo.GitDir, it.Worktree.Worktree)
	if err := e.note(in); err != nil {
		return err
	}
	staged := it.Git
	staged.WorkTree = in.aside()
	link := git.Link{File: it.Path + "/.git", Target: it.Admin}.Content("")
	if err = errors.Join(os.MkdirAll(in.aside(), 0o777), os.WriteFile(in.aside()+"/.git", []byte(link), 0o666)); err == nil {
		err = staged.CheckOutIndex(ctx)
	}
	if err == nil {
		err = folder.Rename(in.aside(), it.Path)
	}
	return e.abort(ctx, in, err)
}
