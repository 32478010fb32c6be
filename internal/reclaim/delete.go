package reclaim

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"worktree-care/internal/archive"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// beginArchive notes the intent and writes a verified archive. After an error nothing of it is left.
func (e *Engine) beginArchive(ctx context.Context, it Item, unlimited bool) (*archive.Archive, intent, error) {
	root := e.Dirs.Archives(it.Settings.ArchiveDir)
	in := newIntent(archiving, it.Repo.GitDir, it.Worktree.Worktree)
	in.Archive = text.Raw(filepath.Join(root, archive.NewID()))
	request := archive.Request{Worktree: it.Worktree, Dir: string(in.Archive), Reason: it.Verdict.Reason, Unlimited: unlimited}
	if it.Record != nil {
		in.RecordID, request.RecordID, request.Record = it.Record.ID, it.Record.ID, it.Record.Text
	}
	failed := func(err error) error {
		return fault.Failed("archive-failed", "no archive could be written, so the worktree stays: %w", err).
			Next("mend the cause; archives go to %s, which worktreeCare.archiveDir can change", root)
	}
	// Before the journal names it: in a folder that we cannot search, no recovery could see that nothing is left.
	if err := cmp.Or(fileio.MakeDir(root), fileio.Writable(root)); err != nil {
		return nil, in, failed(err)
	}
	_ = e.Dirs.Homes().Add(e.Dirs.Home) // only a help for later, which must not stop a removal
	if it.Settings.ArchiveDir != "" {
		if err := e.Dirs.ArchiveDirs().Add(root); err != nil {
			return nil, in, err
		}
	}
	if err := e.note(in); err != nil {
		return nil, in, err
	}
	a, err := e.writer.Write(ctx, request)
	if err == nil {
		return a, in, nil
	}
	if changed := unchanged(ctx, it, it.Path, in); errors.Is(err, archive.ErrChanged) {
		err = changedError("HEAD")
	} else if _, isGuard := errors.AsType[guardError](changed); isGuard {
		err = changed
	} else if _, tooLarge := errors.AsType[archive.TooLargeError](err); !tooLarge && ctx.Err() == nil {
		err = failed(err)
	}
	return nil, in, e.abort(ctx, in, err)
}

// abort undoes work that failed with cause.
func (e *Engine) abort(ctx context.Context, in intent, cause error) error {
	if err := e.settle(ctx, in); err != nil {
		return fault.Failed("unsettled", "%s; undoing the work failed too: %w", cause.Error(), err).
			Next("nothing is lost; mend the cause, and any command that changes something will settle it")
	}
	return cause
}

// archiveAndDelete removes a worktree and logs that. It returns the archive only if the worktree went.
func (e *Engine) archiveAndDelete(ctx context.Context, it Item, unlimited bool) (*archive.Archive, error) {
	a, in, err := e.beginArchive(ctx, it, unlimited)
	if err != nil {
		return nil, err
	}
	inPlace, err := e.setAside(ctx, it, in)
	if err != nil {
		return nil, e.abort(ctx, in, err)
	}
	doomed := in
	doomed.Phase = deleting
	doomed.InPlace = inPlace
	if err := e.note(doomed); err != nil {
		return nil, e.abort(ctx, in, err)
	}
	if err := e.deleteAside(context.WithoutCancel(ctx), doomed, it.Files); err != nil {
		return nil, err
	}
	// While the journal still has it, so that no removal is missing from the log.
	e.logArchive(ctx, state.Removed, a, it.Verdict.Detail, it.Bytes.FreedByRemoval)
	if err := e.strike(doomed); err != nil {
		e.Warn(err)
	}
	return a, nil
}

// setAside renames the worktree, after which no path leads into it, and makes sure that nobody is
// inside and nothing has changed. It looks for processes first: one that leaves has written by then.
// It reports whether the folder had to stay in place.
func (e *Engine) setAside(ctx context.Context, it Item, in intent) (inPlace bool, err error) {
	dirs := []string{it.Path, in.aside(), it.Admin}
	if it.awaited {
		dirs = dirs[1:]
	} else if err := e.unleased(ctx, it); err != nil {
		return false, err
	}
	if err := in.lockAdmin(); errors.Is(err, fs.ErrExist) {
		finding, _, _ := inventory.LockFinding(in.worktree())
		return false, guardError{policy.Locked, finding}
	} else if err != nil {
		return false, err
	}
	if it.Files.Root != nil {
		err := folder.Rename(it.Path, in.aside())
		in.InPlace = errors.Is(err, syscall.EXDEV)
		if err != nil && !in.InPlace {
			return false, err
		}
		if err := fileio.Sync(filepath.Dir(it.Path)); err != nil {
			return false, err
		}
	}
	failpoint.Reached("aside")
	if err := e.unused(ctx, it.Repo, dirs...); err != nil {
		return false, err
	}
	if in.pathRetaken() {
		return false, changedError("its folder")
	}
	return in.InPlace, unchanged(ctx, it, in.aside(), in)
}

// unleased comes after the intent is noted and before anything moves. A session that takes its lease
// later finds the intent and waits, so none sees its folder vanish, even for a moment.
func (e *Engine) unleased(ctx context.Context, it Item) error {
	leases, err := e.Leases().List()
	if slices.ContainsFunc(leases, func(l inuse.Lease) bool { return pathname.Reaches(string(l.Dir), it.Path) && l.Open() }) {
		return e.unused(ctx, it.Repo, it.Path)
	}
	return err
}

// unused makes sure that nobody is in a worktree's folders. The first is the one that sessions know it by.
func (e *Engine) unused(ctx context.Context, repo *inventory.Repository, dirs ...string) error {
	users, err := e.scanner().Probe(repo).Take(ctx)
	if err != nil {
		return err
	}
	findings := inventory.UseFindings(users, dirs...)
	for _, reason := range []policy.Reason{policy.Session, policy.Process} {
		if finding, found := findings[reason]; found {
			return guardError{reason, finding}
		}
	}
	return nil
}

// unchanged walks the worktree, which is now at dir, and its admin folder once more.
func unchanged(ctx context.Context, it Item, dir string, in intent) error {
	if it.Files.Root != nil {
		now, err := folder.Walk(ctx, dir)
		if err != nil {
			return err
		}
		if path := it.Files.Root.Difference(now); path != "" {
			return changedError(path)
		}
	}
	return in.adminUnchanged(ctx, it.Files.Admin, it.Admin)
}

// adminUnchanged walks the admin folder, which is now at dir, once more.
func (in intent) adminUnchanged(ctx context.Context, seen *folder.Node, dir string) error {
	now, err := folder.Walk(ctx, dir)
	if err != nil {
		return err
	}
	// Merely reading a split index touches its shared part, and a socket is a dead fsmonitor's.
	matters := func(rel string, n *folder.Node) bool {
		return rel != git.LockFile && rel != in.mark() && !strings.HasPrefix(n.Name, "sharedindex.") && n.Type() != unix.S_IFSOCK
	}
	if path := seen.Filter("", matters).Difference(now.Filter("", matters)); path != "" {
		return changedError("git's " + path)
	}
	return nil
}

// deleteAside deletes the entries that were seen. If anything else turns up, the whole worktree goes back.
func (e *Engine) deleteAside(ctx context.Context, in intent, seen *inventory.Files) (err error) {
	failpoint.Reached("delete")
	if seen.Root != nil {
		err = folder.Delete(in.aside(), seen.Root)
	}
	if errors.Is(err, folder.ErrLeftOver) || (err == nil && fileio.Exists(string(in.Path))) {
		err = changedError("its folder")
	}
	// The admin folder was within git's reach all this time.
	if err == nil {
		err = in.hideAdmin()
	}
	if admin := in.adminNow(); err == nil && admin != "" {
		err = in.adminUnchanged(ctx, seen.Admin, admin)
	}
	if err != nil {
		return e.abort(ctx, e.advance(in, refilling), err)
	}
	failpoint.Reached("drop admin")
	return in.dropAdmin(ctx)
}

// advance notes the next phase of work that must go on even if the journal cannot be written.
func (e *Engine) advance(in intent, next phase) intent {
	in.Phase = next
	if err := e.note(in); err != nil {
		e.Warn(err)
	}
	return in
}
