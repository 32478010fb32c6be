package reclaim

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/step"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Create makes the worktree of a new record, and its branch, all or nothing. From is the
// checkout that it takes its sparse patterns from.
func (e *Engine) Create(ctx context.Context, repo *inventory.Repository, from git.Client, r task.Record) (git.Worktree, error) {
	return e.create(ctx, repo, from, r, true)
}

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
	if in.RecordID = r.ID; fresh {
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
	if step.Reached("mark"); err == nil {
		err = task.Mark(w, r.ID)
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
			Next("choose another name (--base starts it from that branch), or go back to its worktree: %s", text.Command("open", string(r.Branch)))
	}
	return err
}

func (e *Engine) checkOut(ctx context.Context, repo *inventory.Repository, from git.Client, in intent, r task.Record) (w git.Worktree, err error) {
	if in.Branch != "" {
		if err := repo.MoveBranch(ctx, string(r.Branch), "", r.Base, "branch: Created by "+in.mark()+" from HEAD"); err != nil {
			return w, err
		}
	}
	if err := state.MakeDir(filepath.Dir(string(r.Path))); err != nil {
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
	admins, _ := state.Files(filepath.Join(string(in.GitDir), "worktrees"), "")
	for _, admin := range admins {
		if in.Admin = text.Raw(admin); !in.ownsAdmin() {
			continue
		}
		if task.MarkOf(in.worktree()) == in.RecordID {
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
	if admin, _ := git.DirOf(string(in.Path)); task.MarkOf(git.Worktree{Admin: admin}) == in.RecordID {
		return nil // killed after the unlock
	}
	err := errors.Join(folder.Discard(ctx, in.aside()), in.dropAdmin(ctx))
	if err == nil && in.Record != "" {
		err = errors.Join(task.Store{GitDir: string(in.GitDir)}.Delete(in.RecordID), dropNewBranch(ctx, in))
	}
	return err
}

func (in intent) setFolderAside() error {
	if !state.Exists(string(in.Path)) {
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

// Rebuild makes the checkout of a missing managed worktree again.
func (e *Engine) Rebuild(ctx context.Context, it Item) error {
	r := it.Record
	byHand := "git -C " + text.Word(it.Repo.Path)
	forget := "; or forget it: " + text.Command("remove", "--force", r.ID)
	tip, err := it.Repo.Resolve(ctx, cmp.Or(strings.TrimSuffix(git.BranchPrefix+string(r.Branch), git.BranchPrefix), string(r.Base))+"^{commit}")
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
