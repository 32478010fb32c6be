package reclaim

import (
	"context"
	"path/filepath"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Creation is a managed worktree to make.
type Creation struct {
	Repo   *inventory.Repository
	From   git.Client // the checkout that it takes its sparse patterns from
	Record task.Record
	// IsNew is false when the record and the branch are there, and only the checkout is lost.
	IsNew bool
	// Upstream is the full name of the ref that a new branch is to follow, or "".
	Upstream string
}

func (c Creation) makesBranch() bool { return c.IsNew && !c.Record.BorrowsBranch }

// Create makes the worktree, and the branch and record of a new one, all or nothing.
func (e *Engine) Create(ctx context.Context, c Creation) (git.Worktree, error) {
	path := string(c.Record.Path)
	lock, err := e.lockAndRecover(ctx, path, wait)
	if err != nil {
		return git.Worktree{}, err
	}
	defer lock.Release()
	if err := c.checkFree(ctx); err != nil {
		return git.Worktree{}, err
	}
	entry := newEntry(creating, c.Repo.GitDir, git.Worktree{Path: path})
	entry.RecordID = c.Record.ID
	if c.IsNew {
		data, err := c.Record.Encode()
		if err != nil {
			return git.Worktree{}, err
		}
		entry.Record = text.Raw(data)
	}
	if c.makesBranch() {
		entry.Branch = c.Record.Branch
		entry.Base = c.Record.Base
	}
	if err := e.writeEntry(entry); err != nil {
		return git.Worktree{}, err
	}
	w, err := e.checkOut(ctx, c, entry)
	if err == nil {
		err = c.writeRecord(w)
	}
	if err != nil {
		return w, e.abort(ctx, entry, err)
	}
	if err := e.setUpstream(ctx, c); err != nil { // last, so that no rollback has config to take back
		e.warn(err)
	}
	return w, e.finishOrRollBack(ctx, entry)
}

func (c Creation) checkFree(ctx context.Context) error {
	path := string(c.Record.Path)
	branch := string(c.Record.Branch)
	if !Vacant(path) {
		return fault.Refused("occupied", "something is already at %s", text.Tilde(path)).
			Next("choose another name, or move that away")
	}
	if !c.IsNew || branch == "" {
		return nil
	}
	holder, held, err := c.Repo.CheckedOut(ctx, branch, "")
	if err != nil {
		return err
	}
	if held {
		return branchInUse(branch, holder)
	}
	if !c.makesBranch() {
		return nil
	}
	tip, err := c.Repo.Resolve(ctx, git.BranchPrefix+branch)
	if err != nil || tip == "" {
		return err
	}
	const next = "choose another name; if it had a worktree, `open` brings that back; or work on it in a new one: %s"
	return fault.Refused("branch-exists", "there is already a branch %s", branch).
		Next(next, text.Command("new", "--checkout", branch))
}

func branchInUse(branch string, holder git.Worktree) error {
	const message = "there is already a branch %s, which is checked out in %s"
	refusal := fault.Refused("branch-exists", message, branch, text.Tilde(holder.Path))
	if !fileio.Exists(holder.Path) {
		return refusal.Next("that folder is gone; see what to do: %s", text.Command("status", holder.Path))
	}
	return refusal.Next("start another branch from it with --base, or go there: cd %s", text.ShellQuote(holder.Path))
}

// setUpstream takes turns, since git does not wait for the lock of its config.
func (e *Engine) setUpstream(ctx context.Context, c Creation) error {
	if c.Upstream == "" || c.Record.Branch == "" {
		return nil
	}
	lock, err := e.dirs.Lock(ctx, "add-"+state.Key(c.Repo.GitDir))
	if err != nil {
		return err
	}
	defer lock.Release()
	return c.Repo.SetUpstream(ctx, string(c.Record.Branch), c.Upstream)
}

func (e *Engine) checkOut(ctx context.Context, c Creation, entry journalEntry) (git.Worktree, error) {
	w := git.Worktree{Path: string(c.Record.Path)}
	if entry.Branch != "" {
		why := "branch: Created by " + entry.tempName() + " from HEAD"
		if err := c.Repo.MoveBranch(ctx, string(entry.Branch), "", c.Record.Base, why); err != nil {
			return w, err
		}
	}
	if err := fileio.MakeDir(filepath.Dir(w.Path)); err != nil {
		return w, err
	}
	if err := e.addWorktree(ctx, c, entry); err != nil {
		return w, err
	}
	if err := fileio.Barrier(w.Path, c.Repo.GitDir); err != nil { // a rollback goes by git's links and lock
		return w, err
	}
	var err error
	w.Admin, err = git.DirOf(w.Path)
	if err != nil {
		return w, err
	}
	client, err := c.Repo.In(ctx, w)
	if err != nil {
		return w, err
	}
	if err := git.ShareCryptKeys(w.Admin, c.Repo.GitDir, c.From.GitDir); err != nil {
		return w, err
	}
	if err := client.CheckOutHead(ctx); err != nil {
		return w, err
	}
	return w, e.fillSubmodules(ctx, c, entry, client)
}

// addWorktree takes turns, since one `git worktree add` dies on the half-made admin folder of another.
func (e *Engine) addWorktree(ctx context.Context, c Creation, entry journalEntry) error {
	lock, err := e.dirs.Lock(ctx, "add-"+state.Key(c.Repo.GitDir))
	if err != nil {
		return err
	}
	defer lock.Release()
	head := git.Head{Branch: string(c.Record.Branch), Commit: c.Record.Base}
	return c.From.AddWorktree(ctx, string(c.Record.Path), head, entry.lockReason())
}

// writeRecord ends with the record's id in the admin folder, which is what makes the worktree count as whole.
func (c Creation) writeRecord(w git.Worktree) error {
	if c.IsNew {
		records := task.Store{GitDir: c.Repo.GitDir}
		if err := records.Put(c.Record); err != nil {
			return err
		}
	}
	failpoint.Reached("mark")
	return task.WriteRecordID(w, c.Record.ID)
}
