package reclaim

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// finishOrRollBackCreation keeps a worktree that has its record's id, and otherwise takes back all that was made.
func finishOrRollBackCreation(ctx context.Context, entry journalEntry) error {
	if err := entry.discardStagedSubmodule(ctx); err != nil {
		return err
	}
	// Git chose the name of the admin folder, so it is known only by our lock.
	for _, admin := range git.AdminFolders(string(entry.GitDir)) {
		entry.Admin = text.Raw(admin)
		if !entry.ownsAdmin() {
			entry.removePartialAdminDir(ctx)
			continue
		}
		if task.RecordIDOf(entry.worktree()) == entry.RecordID {
			return entry.unlockAdmin()
		}
		if err := entry.stageHalfMade(); err != nil {
			return err
		}
		break
	}
	if admin, _ := git.DirOf(string(entry.Path)); task.RecordIDOf(git.Worktree{Admin: admin}) == entry.RecordID {
		return nil // killed after the unlock
	}
	if err := folder.Discard(ctx, entry.stagingDir()); err != nil {
		return err
	}
	if err := entry.dropAdmin(ctx); err != nil {
		return err
	}
	entry.removeDeadLink()
	if entry.Record == "" { // the record and the branch are older than this work
		return nil
	}
	records := task.Store{GitDir: string(entry.GitDir)}
	if err := records.Delete(entry.RecordID); err != nil {
		return err
	}
	return entry.dropNewBranch(ctx)
}

// removeDeadLink deletes a new folder whose only entry is a .git file that leads nowhere, as after a power cut.
func (j journalEntry) removeDeadLink() {
	path := string(j.Path)
	entries, _ := os.ReadDir(path) // it may not be there
	admin, _ := git.DirOf(path)    // "" if the file is empty
	if len(entries) == 1 && entries[0].Name() == ".git" && entries[0].Type().IsRegular() && !fileio.Exists(admin) {
		_ = os.Remove(filepath.Join(path, ".git")) // what stays makes the next try refuse, and say why
		_ = os.Remove(path)
	}
}

// stageHalfMade moves the folder away for deletion. Nobody has been told of it, and all in it came from git.
func (j journalEntry) stageHalfMade() error {
	path := string(j.Path)
	if linked, _ := git.DirOf(path); linked != string(j.Admin) && !Vacant(path) {
		return nil
	}
	if fileio.Exists(path) {
		if err := folder.Rename(path, j.stagingDir()); err != nil {
			return err
		}
	}
	return j.hideAdmin()
}

// removePartialAdminDir deletes what a killed `git worktree add` leaves without our lock.
func (j journalEntry) removePartialAdminDir(ctx context.Context) {
	admin := string(j.Admin)
	namedForUs := strings.HasPrefix(filepath.Base(admin), filepath.Base(string(j.Path)))
	if namedForUs && j.worktree().BarelyBegun() {
		_ = folder.Discard(ctx, admin) // if it stays, git prunes it
	}
}

// dropNewBranch deletes the branch only if its reflog shows nothing but that this very work made it.
// A power cut may have emptied the reflog, and then the branch must not have moved.
func (j journalEntry) dropNewBranch(ctx context.Context) error {
	branch := string(j.Branch)
	repo, err := git.Open(ctx, string(j.GitDir))
	if branch == "" || errors.Is(err, git.ErrNoRepository) {
		return nil
	}
	if err != nil {
		return err
	}
	log, err := repo.BranchLog(ctx, branch)
	if err != nil || len(log) > 1 || (len(log) == 1 && !strings.Contains(log[0].Message, j.tempName())) {
		return err
	}
	start := j.Base
	if len(log) == 1 {
		start = log[0].Commit
	}
	tip, err := repo.Resolve(ctx, git.BranchPrefix+branch)
	if err != nil || tip == "" || tip != start {
		return err
	}
	return repo.MoveBranch(ctx, branch, tip, "", "")
}

// adoptWholeCheckout gives its record to a new worktree whose files were all there when its making was
// killed. It has looked whole ever since, so someone may have worked in it.
func (j journalEntry) adoptWholeCheckout() error {
	admin, _ := git.DirOf(string(j.Path)) // "" if git did not get that far
	j.Admin = text.Raw(admin)
	if admin == "" || !j.ownsAdmin() || !j.worktree().HasIndex() {
		return nil
	}
	records := task.Store{GitDir: string(j.GitDir)}
	return records.Revive(j.worktree(), j.RecordID, []byte(j.Record))
}
