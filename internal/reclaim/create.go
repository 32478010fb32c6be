package reclaim

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// create makes the worktree of a record, and the branch of a fresh one, all or nothing. From is
// the checkout that it takes its sparse patterns from.
func (e *Engine) create(ctx context.Context, repo *inventory.Repository, from git.Client, r task.Record, fresh bool) (git.Worktree, error) {
	in := newIntent(creating, repo.GitDir, git.Worktree{Path: string(r.Path)})
	lock, err := e.hold(ctx, string(r.Path), true)
	if err != nil {
		return git.Worktree{}, err
	}
	defer lock.Release()
	if err := checkFree(ctx, repo, r, fresh); err != nil {
		return git.Worktree{}, err
	}
	in.RecordID = r.ID
	if fresh {
		data, err := r.Encode()
		if err != nil {
			return git.Worktree{}, err
		}
		in.Record, in.Branch = text.Raw(data), r.Branch
	}
	if err := e.note(in); err != nil {
		return git.Worktree{}, err
	}
	w, err := e.checkOut(ctx, repo, from, in, r)
	if err == nil && fresh {
		err = task.Store{GitDir: repo.GitDir}.Put(r)
	}
	if failpoint.Reached("mark"); err == nil {
		err = task.WriteRecordID(w, r.ID)
	}
	if err != nil {
		return w, e.abort(ctx, in, err)
	}
	return w, e.settle(ctx, in)
}

func checkFree(ctx context.Context, repo *inventory.Repository, r task.Record, fresh bool) error {
	if !Vacant(string(r.Path)) {
		return fault.Refused("occupied", "something is already at %s", text.Tilde(string(r.Path))).Next("choose another name, or move that away")
	}
	if !fresh || r.Branch == "" {
		return nil
	}
	tip, err := repo.Resolve(ctx, git.BranchPrefix+string(r.Branch))
	if err == nil && tip != "" {
		err = fault.Refused("branch-exists", "there is already a branch %s", r.Branch).
			Next("choose another name, with --base %s to start from it; if it has or had a linked worktree, `open` goes there", text.ShellQuote(string(r.Branch)))
	}
	return err
}

func (e *Engine) checkOut(ctx context.Context, repo *inventory.Repository, from git.Client, in intent, r task.Record) (w git.Worktree, err error) {
	if in.Branch != "" {
		if err := repo.MoveBranch(ctx, string(r.Branch), "", r.Base, "branch: Created by "+in.mark()+" from HEAD"); err != nil {
			return w, err
		}
	}
	if err := fileio.MakeDir(filepath.Dir(string(r.Path))); err != nil {
		return w, err
	}
	// One `git worktree add` dies on the half-made admin folder of another.
	adding, err := e.Dirs.Lock(ctx, "add-"+state.Key(repo.GitDir))
	if err != nil {
		return w, err
	}
	err = from.AddWorktree(ctx, string(r.Path), git.Head{Branch: string(r.Branch), Commit: r.Base}, in.lockReason())
	if adding.Release(); err != nil {
		return w, err
	}
	w.Path = string(r.Path)
	if w.Admin, err = git.DirOf(w.Path); err != nil {
		return w, err
	}
	c, err := repo.In(ctx, w)
	if err != nil {
		return w, err
	}
	return w, c.CheckOutHead(ctx)
}

// settleCreation keeps a worktree that has its mark, which is written last, and otherwise takes back all that was made.
func settleCreation(ctx context.Context, in intent) error {
	admins, _ := fileio.List(filepath.Join(string(in.GitDir), "worktrees"), "")
	for _, admin := range admins {
		if in.Admin = text.Raw(admin); !in.ownsAdmin() {
			in.dropStillborn(ctx)
			continue
		}
		if task.RecordIDOf(in.worktree()) == in.RecordID {
			return in.unlockAdmin()
		}
		// Nobody has been told of the folder, and all in it came from git.
		if linked, _ := git.DirOf(string(in.Path)); linked == admin || Vacant(string(in.Path)) {
			if err := errors.Join(in.setFolderAside(), in.hideAdmin()); err != nil {
				return err
			}
		}
		break
	}
	if admin, _ := git.DirOf(string(in.Path)); task.RecordIDOf(git.Worktree{Admin: admin}) == in.RecordID {
		return nil // killed after the unlock
	}
	err := errors.Join(folder.Discard(ctx, in.aside()), in.dropAdmin(ctx))
	if err == nil && in.Record != "" {
		err = errors.Join(task.Store{GitDir: string(in.GitDir)}.Delete(in.RecordID), dropNewBranch(ctx, in))
	}
	return err
}

// dropStillborn deletes what a killed `git worktree add` leaves without our lock: the beginnings of an
// admin folder, or the HEAD and reflog that its child wrote after git had cleaned up.
func (in intent) dropStillborn(ctx context.Context) {
	admin := string(in.Admin)
	entries, err := fileio.List(admin, "")
	reason, _ := in.worktree().LockReason()
	if err == nil && reason == "" && strings.HasPrefix(filepath.Base(admin), filepath.Base(string(in.Path))) &&
		!slices.ContainsFunc(entries, func(path string) bool {
			return !slices.Contains([]string{git.LockFile, "HEAD", "logs"}, filepath.Base(path))
		}) {
		_ = folder.Discard(ctx, admin) // if it stays, git prunes it
	}
}

func (in intent) setFolderAside() error {
	if !fileio.Exists(string(in.Path)) {
		return nil
	}
	return folder.Rename(string(in.Path), in.aside())
}

// dropNewBranch deletes the branch only if its reflog shows nothing but that this very work made it.
func dropNewBranch(ctx context.Context, in intent) error {
	repo, err := git.Open(ctx, string(in.GitDir))
	if in.Branch == "" || errors.Is(err, git.ErrNoRepository) {
		return nil
	} else if err != nil {
		return err
	}
	log, err := repo.BranchLog(ctx, string(in.Branch))
	if err != nil || len(log) != 1 || !strings.Contains(log[0].Message, in.mark()) {
		return err
	}
	if tip, err := repo.Resolve(ctx, git.BranchPrefix+string(in.Branch)); err != nil || tip != log[0].Commit {
		return err
	}
	return repo.MoveBranch(ctx, string(in.Branch), log[0].Commit, "", "")
}
