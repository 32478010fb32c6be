package reclaim

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Rebuild makes the checkout of a missing managed worktree again.
func (e *Engine) Rebuild(ctx context.Context, it Item) error {
	r := it.Record
	byHand := "git -C " + text.ShellQuote(it.Repo.Path)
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
			Next("make it yourself: %s worktree add --force %s %s%s", byHand, text.ShellQuote(it.Path), text.ShellQuote(cmp.Or(string(r.Branch), string(r.Base))), forget)
	case tip == "":
		return fault.Refused("branch-gone", "the branch of %s is gone", r.ID).Next("make it again: %s branch %s COMMIT%s", byHand, text.ShellQuote(string(r.Branch)), forget)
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
	return e.checkOutHeld(ctx, it.Repo.GitDir, it.Worktree.Worktree, it.Git)
}

// rebuildIfNewer makes the worktree at the archive's path from its admin folder, if that is left and has moved on
// since the archive. Otherwise it returns nil. It needs the lock of the path.
func (e *Engine) rebuildIfNewer(ctx context.Context, a *archive.Archive, repo *git.Repo) (*Restored, error) {
	worktrees, err := repo.Worktrees()
	i := slices.IndexFunc(worktrees, func(w git.Worktree) bool { return w.Path == string(a.Path) })
	if err != nil || i < 0 {
		return nil, err
	}
	linked := worktrees[i]
	if _, locked := linked.LockReason(); locked || !Vacant(linked.Path) { // the restore refuses both, and says why
		return nil, nil
	}
	c, err := repo.In(ctx, linked)
	if err != nil {
		return nil, err
	}
	head, err := c.Head(ctx, nil)
	if err != nil {
		return nil, err
	}
	if head.Commit == a.Head && head.Branch == string(a.Branch) {
		staged, err := c.WithoutFiles().StagedEdits(ctx, a.IndexTree)
		if err != nil || len(staged) == 0 {
			return nil, err
		}
	}
	if err := fileio.Remove(linked.Path); err != nil { // at most an empty folder
		return nil, err
	}
	if err := e.checkOutHeld(ctx, repo.GitDir, linked, c); err != nil {
		return nil, err
	}
	now := *a
	now.Branch = text.Raw(head.Branch)
	now.Head = head.Commit
	note := "git's record of it is newer than its archive, so the files are those of its index; for the archive's: " +
		RestoreBeside(a, linked.Path)
	outcome := archive.Outcome{Detached: head.Branch == "", Notes: []string{note}}
	return &Restored{Archive: &now, Path: linked.Path, Outcome: outcome}, nil
}

// checkOutHeld makes a worktree's folder from its index. It needs the lock of the path.
func (e *Engine) checkOutHeld(ctx context.Context, gitDir string, linked git.Worktree, staged git.Client) (err error) {
	// Like a restore that never gets an admin folder of its own, it is undone by deleting what is aside.
	in := newIntent(restoring, gitDir, linked)
	if err := e.note(in); err != nil {
		return err
	}
	staged.WorkTree = in.aside()
	link := git.Link{File: linked.Path + "/.git", Target: linked.Admin}.Content("")
	if err = errors.Join(os.MkdirAll(in.aside(), 0o777), os.WriteFile(in.aside()+"/.git", []byte(link), 0o666)); err == nil {
		err = staged.CheckOutIndex(ctx)
	}
	if err == nil {
		err = folder.Rename(in.aside(), linked.Path)
	}
	return e.abort(ctx, in, err)
}
