package reclaim

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Destination is where an archive is restored to.
type Destination struct {
	Repo *git.Repo
	Path string
}

// Restored is a worktree that is back.
type Restored struct {
	Archive *archive.Archive
	Path    string
	archive.Outcome
}

// Restore brings a worktree back, and never overwrites anything. The archive stays until it expires.
func (e *Engine) Restore(ctx context.Context, a *archive.Archive, to Destination) (Restored, error) {
	lock, err := e.hold(ctx, to.Path, true)
	if err != nil {
		return Restored{}, err
	}
	defer lock.Release()
	if newer := e.overtaker(a); newer != nil && to.Path == string(a.Path) {
		return Restored{}, fault.Refused("overtaken", "%s was archived anew while this command ran", text.Tilde(to.Path)).
			Next("for its newest state: %s", text.Command("restore", newer.ID))
	}
	return e.restoreHeld(ctx, a, to)
}

var commandStart = time.Now()

// overtaker returns a later archive of the same worktree that this command may not have seen when it chose a.
func (e *Engine) overtaker(a *archive.Archive) *archive.Archive {
	for _, other := range e.Catalog().Archives {
		if other.Path != a.Path || !other.Created.After(a.Created) {
			continue
		}
		// The manifest is the last entry that its folder gets.
		if info, err := os.Stat(other.Dir); err == nil && info.ModTime().After(commandStart) && !info.ModTime().After(time.Now()) {
			return other
		}
	}
	return nil
}

// restoreHeld needs the lock of the destination's path.
func (e *Engine) restoreHeld(ctx context.Context, a *archive.Archive, to Destination) (restored Restored, err error) {
	if !Vacant(to.Path) {
		return restored, occupied(a, to.Path)
	}
	outer := e.restoreAround(ctx, a, to)
	reading, err := e.hold(ctx, a.Dir, true) // against its expiry
	if err != nil {
		return restored, err
	}
	defer reading.Release()
	if !fileio.Exists(a.Dir) {
		return restored, fault.Failed(archive.NotFound, "archive %s was deleted meanwhile", a.ID).Next("see what happened: %s", text.Command("log"))
	}
	if err := e.clearStaleAdmin(ctx, to); err != nil {
		return restored, err
	}
	if a, err = a.Restorable(ctx, to.Repo); err != nil {
		return restored, err
	}
	restored = Restored{Archive: a, Path: to.Path}
	for range 10 {
		if restored.Outcome, err = e.build(ctx, a, to); !errors.Is(err, errAdminTaken) {
			break
		}
	}
	if outer != "" {
		restored.Notes = append(restored.Notes, "it lay inside "+text.Tilde(outer)+", which is back too")
	}
	if err == nil {
		here := *a
		here.Path, here.Repository = text.Raw(to.Path), text.Raw(to.Repo.Path)
		e.logArchive(ctx, state.Restored, &here, string(a.Summary), 0)
	}
	return restored, err
}

func occupied(a *archive.Archive, path string) error {
	return fault.Refused("occupied", "cannot restore to %s: something is there", text.Tilde(path)).
		Next("restore beside it: %s", RestoreBeside(a, path))
}

// RestoreBeside spells the command that restores an archive next to a path that is taken.
func RestoreBeside(a *archive.Archive, path string) string {
	return text.Command("restore", a.ID, "--to", path+"-restored")
}

// restoreAround first brings back a worktree that a lay inside and that went after it, and returns
// its path. Otherwise the folders above a would stand in its way.
func (e *Engine) restoreAround(ctx context.Context, a *archive.Archive, to Destination) string {
	parent := filepath.Dir(to.Path)
	if to.Path != string(a.Path) || !Vacant(parent) {
		return ""
	}
	outer := Holding(e.Catalog(), parent)
	if outer == nil || outer.Created.Before(a.Created) || !Vacant(string(outer.Path)) {
		return ""
	}
	if _, err := e.reopen(ctx, outer, to.Repo.GitDir); err != nil {
		e.Warn(err)
		return ""
	}
	return string(outer.Path)
}

// Vacant reports whether nothing is at path but, at most, an empty folder.
func Vacant(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return errors.Is(err, fs.ErrNotExist)
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// clearStaleAdmin archives and drops the admin folder of a worktree that was at the path and was
// deleted by hand. Otherwise it would keep its hold on the branch, and two would claim one path.
func (e *Engine) clearStaleAdmin(ctx context.Context, to Destination) error {
	worktrees, err := to.Repo.Worktrees()
	for _, linked := range worktrees {
		if linked.Path != to.Path {
			continue
		}
		if err := fileio.Remove(to.Path); err != nil { // at most an empty folder
			return err
		}
		if result := e.forgetHeld(ctx, to.Repo.GitDir, linked, true); result.Failure != nil {
			return result.Failure
		} else if result.Verdict.Action != policy.Remove {
			return Refusal("restore to", to.Path, result.Verdict.Reason, result.Verdict.Finding)
		}
	}
	return err
}

var errAdminTaken = errors.New("new worktrees keep taking the name of its admin folder")

func (e *Engine) build(ctx context.Context, a *archive.Archive, to Destination) (out archive.Outcome, err error) {
	in := newIntent(restoring, to.Repo.GitDir, git.Worktree{Path: to.Path, Admin: a.FreeAdmin(to.Repo)})
	in.RecordID, in.Record = a.RecordID, a.Record
	site := archive.Site{Worktree: in.worktree(), StagedPath: in.aside(), StagedAdmin: in.adminAside(), LockReason: in.lockReason()}
	if to.Repo.GitDir != string(a.GitDir) {
		ref, err := to.Repo.Resolve(ctx, a.Ref())
		if err != nil {
			return out, err
		}
		in.Archive, in.HadRefs = text.Raw(a.Dir), ref != ""
	}
	if err := e.note(in); err != nil {
		return out, err
	}
	var notes []string
	err = os.MkdirAll(filepath.Dir(site.Path), 0o777)
	if err == nil {
		notes, err = a.Stage(ctx, to.Repo, site)
	}
	if err == nil {
		if err = in.showAdmin(); errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
			err = errAdminTaken
		}
	}
	if err == nil {
		failpoint.Reached("attach")
		out, err = a.Attach(ctx, to.Repo, site)
		out.Notes = append(notes, out.Notes...)
	}
	if err == nil && !Vacant(site.Path) {
		err = fault.Refused("occupied", "something appeared at %s during the restore", site.Path).Next("restore with --to")
	}
	if err == nil && fileio.Exists(site.Path) {
		err = folder.MatchAttributes(site.StagedPath, site.Path)
	}
	if err == nil {
		// Into an empty folder that is there, not over it: a shell may be waiting inside.
		err = folder.Merge(site.StagedPath, site.Path, olderSuffix())
	}
	if err != nil {
		return out, e.abort(ctx, in, err)
	}
	return out, e.settle(ctx, in)
}

func (e *Engine) settleRestore(ctx context.Context, in intent) error {
	finished := in.ownsAdmin() && (!fileio.Exists(in.aside()) || in.movingIn())
	// In a repository other than the archive's own, no expiry would ever find its refs. But those
	// that were there before the restore are not its to take.
	if in.Archive != "" && !in.HadRefs {
		repo, err := git.Open(ctx, string(in.GitDir))
		if err == nil {
			err = archive.DropRefs(ctx, repo, filepath.Base(string(in.Archive)))
		}
		if err != nil && !errors.Is(err, git.ErrNoRepository) {
			return err
		}
	}
	if finished {
		return e.putBack(in)
	}
	// In this order, since an admin folder of ours with nothing aside means that the work is finished.
	if err := in.dropAdmin(ctx); err != nil {
		return err
	}
	return folder.Discard(ctx, in.aside())
}

// movingIn reports whether the .git file has arrived, which Merge moves first.
func (in intent) movingIn() bool {
	admin, _ := git.DirOf(string(in.Path))
	return admin == string(in.Admin)
}

// RepositoryFor picks the repository to restore into: the clone at the path asked for, else the
// archive's own, else, if that is gone, the current one, provided that it has the same history.
func RepositoryFor(ctx context.Context, a *archive.Archive, asked, current string) (*git.Repo, error) {
	gitDir := string(a.GitDir)
	if asked != "" {
		var err error
		if gitDir, err = git.Locate(ctx, pathname.Real(asked)); errors.Is(err, git.ErrNoRepository) {
			return nil, fault.Usage("usage", "--repo %s is not a git repository", asked).Next("name the folder of a clone of %s", a.Repository)
		} else if err != nil {
			return nil, err
		}
	}
	repo, err := inventory.Open(ctx, gitDir)
	if errors.Is(err, git.ErrNoRepository) {
		if repo, err = inventory.Open(ctx, current); err != nil || !a.Belongs(ctx, repo.Repo) {
			return nil, fault.Failed("repository-gone", "the repository of archive %s is no longer at %s", a.ID, a.Repository).
				Next("name where it is now, or a new clone: %s --repo CLONE", text.Command("restore", a.ID))
		}
	}
	if err != nil {
		return nil, err
	}
	return repo.Repo, nil
}
