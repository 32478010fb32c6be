package reclaim

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
)

var errAdminTaken = errors.New("new worktrees keep taking the name of its admin folder")

// build is the transaction of a restore.
func (e *Engine) build(ctx context.Context, a *archive.Archive, to Destination) (archive.Outcome, error) {
	entry := newEntry(restoring, to.Repo.GitDir, git.Worktree{Path: to.Path, Admin: a.FreeAdmin(to.Repo)})
	entry.RecordID = a.RecordID
	entry.Record = a.Record
	if to.Repo.GitDir != string(a.GitDir) {
		ref, err := a.RefValueIn(ctx, to.Repo)
		if err != nil {
			return archive.Outcome{}, err
		}
		entry.Archive = text.Raw(a.Dir)
		entry.HadRefs = ref != ""
	}
	if err := e.writeEntry(entry); err != nil {
		return archive.Outcome{}, err
	}
	outcome, err := stageAndMoveIn(ctx, a, to, entry)
	if err != nil {
		return outcome, e.abort(ctx, entry, err)
	}
	return outcome, e.finishOrRollBack(ctx, entry)
}

func stageAndMoveIn(
	ctx context.Context,
	a *archive.Archive,
	to Destination,
	entry journalEntry,
) (archive.Outcome, error) {
	site := archive.Site{
		Worktree:     entry.worktree(),
		StagedPath:   entry.stagingDir(),
		StagedAdmin:  entry.adminStagingDir(),
		LockReason:   entry.lockReason(),
		Dependencies: to.Dependencies,
		Room:         maps.Clone(to.room),
	}
	if err := os.MkdirAll(filepath.Dir(site.Path), 0o777); err != nil {
		return archive.Outcome{}, err
	}
	staged, err := a.Stage(ctx, to.Repo, site)
	if err != nil {
		return archive.Outcome{}, err
	}
	if err := fileio.Barrier(site.StagedPath, site.StagedAdmin); err != nil {
		return archive.Outcome{}, err
	}
	err = entry.showAdmin()
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return archive.Outcome{}, errAdminTaken
	}
	if err != nil {
		return archive.Outcome{}, err
	}
	failpoint.Reached("attach")
	outcome, err := a.Attach(ctx, to.Repo, site)
	if err != nil {
		return outcome, err
	}
	outcome.Notes = append(staged.Notes, outcome.Notes...)
	outcome.Dependencies = staged.Dependencies
	if err := prepareToMoveIn(site.StagedPath, site.Path); err != nil {
		return outcome, err
	}
	if err := fileio.Barrier(site.StagedPath, site.Admin); err != nil {
		return outcome, err
	}
	return outcome, folder.Merge(site.StagedPath, site.Path, olderSuffix())
}

// prepareToMoveIn makes sure that path is still free for the staged folder.
func prepareToMoveIn(staged, path string) error {
	if !Vacant(path) {
		return fault.Refused("occupied", "something appeared at %s during the restore", path).Next("restore with --to")
	}
	// It goes into an empty folder that is there, not over it: a shell may be waiting inside.
	if fileio.Exists(path) {
		return folder.MatchAttributes(staged, path)
	}
	return nil
}

func (e *Engine) finishOrRollBackRestore(ctx context.Context, entry journalEntry) error {
	if entry.ofStray() { // it is whole by this phase
		return e.putBack(entry)
	}
	finished := entry.ownsAdmin() && (!fileio.Exists(entry.stagingDir()) || entry.movingIn())
	// In a repository other than the archive's own, no expiry would ever find its refs. But those
	// that were there before the restore are not its to take.
	if entry.Archive != "" && !entry.HadRefs {
		repo, err := git.Open(ctx, string(entry.GitDir))
		if err == nil {
			err = archive.DropRefs(ctx, repo, filepath.Base(string(entry.Archive)))
		}
		if err != nil && !errors.Is(err, git.ErrNoRepository) {
			return err
		}
	}
	if finished {
		return e.putBack(entry)
	}
	// In this order, since an admin folder of ours with nothing staged means that the work is finished.
	if err := entry.dropAdmin(ctx); err != nil {
		return err
	}
	if err := fileio.Barrier(string(entry.GitDir)); err != nil {
		return err
	}
	return folder.Discard(ctx, entry.stagingDir())
}

// movingIn reports whether the .git file has arrived, which Merge moves first.
func (j journalEntry) movingIn() bool {
	admin, _ := git.DirOf(string(j.Path))
	return admin == string(j.Admin)
}
