package reclaim

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Archive writes an archive of a worktree, which stays. It may be in use, but must hold still.
// It returns the worktree as it was archived.
func (e *Engine) Archive(
	ctx context.Context, gitDir string, w git.Worktree, anySize bool,
) (*archive.Archive, Assessment, error) {
	lock, err := e.lockAndRecover(ctx, w.Path, wait)
	if err != nil {
		return nil, Assessment{}, err
	}
	defer lock.Release()
	a, err := e.inspector.Inspect(ctx, gitDir, w, policy.Forced)
	if err != nil {
		return nil, a, err
	}
	if verdict, blocked := policy.Blocker(policy.Archiving, a.Mode, a.Worktree.Facts); blocked {
		return nil, a, Refusal("archive", w.Path, verdict)
	}
	written, entry, err := e.beginArchive(ctx, a, policy.Requested, anySize, nil)
	if err != nil {
		return nil, a, explainFailedArchive(w.Path, err)
	}
	if err := e.closeEntry(entry); err != nil {
		return nil, a, err
	}
	e.logArchive(ctx, state.Archived, written, a.Worktree.Facts.WorkDetail, Space{Stored: written.Added()})
	return written, a, nil
}

func explainFailedArchive(path string, err error) error {
	if large, ok := errors.AsType[archive.TooLargeError](err); ok {
		return fault.Refused(string(policy.TooLarge), "cannot archive %s: %w", text.Tilde(path), large).
			Next("if the disk has room: %s", text.Command("archive", "--force", path))
	}
	if guard, ok := errors.AsType[guardError](err); ok {
		guard.verdict.Detail = archive.ErrChanged.Error()
		return Refusal("archive", path, guard.verdict)
	}
	return err
}

// beginArchive opens a journal entry and writes a verified archive. After an error, nothing of either is left.
// The archive is whole only once the moved folders are in it.
func (e *Engine) beginArchive(
	ctx context.Context, a Assessment, reason policy.Reason, anySize bool, moved []movedFolder,
) (*archive.Archive, journalEntry, error) {
	w := a.Worktree
	entry := newEntry(archiving, w.Repo.GitDir, w.Worktree)
	entry.Outside = outsidePartsOf(w)
	root, err := e.prepareArchiveFolder(w.Settings)
	if err != nil {
		return nil, entry, err
	}
	entry.Archive = text.Raw(filepath.Join(root, archive.NewID()))
	request := archive.Request{Worktree: w, Dir: string(entry.Archive), Reason: reason, Unlimited: anySize}
	entry.Moved = moved
	for _, one := range moved {
		request.Moved = append(request.Moved, one.Index)
		entry.saveTime(filepath.Split(filepath.Join(w.Path, string(one.Path))))
	}
	if a.Record != nil {
		entry.RecordID = a.Record.ID
		request.RecordID = a.Record.ID
		request.Record = a.Record.Text
	}
	if !w.IsStray() {
		request.Trims, err = e.trimsToTakeOver(w)
	}
	if err != nil {
		return nil, entry, err
	}
	if err := e.writeEntry(entry); err != nil {
		return nil, entry, err
	}
	written, err := e.writer.Write(ctx, request)
	if err != nil {
		return nil, entry, e.abort(ctx, entry, causeOfFailedWrite(ctx, w, entry, err))
	}
	return written, entry, nil
}

// prepareArchiveFolder comes before the journal names the folder: in one that we cannot search, no
// recovery could see that nothing is left.
func (e *Engine) prepareArchiveFolder(settings config.Settings) (string, error) {
	root := e.dirs.Archives(settings.ArchiveDir)
	if err := archive.PrepareRoot(e.dirs, root); err != nil {
		return "", archiveFailed(root, err)
	}
	_ = e.dirs.Homes().Add(e.dirs.Home) // only a help for later, which must not stop a removal
	if settings.ArchiveDir == "" {
		return root, nil
	}
	return root, e.dirs.ArchiveDirs().Add(root)
}

// causeOfFailedWrite looks whether the worktree changed under the writer, which is no fault of anybody's.
func causeOfFailedWrite(ctx context.Context, w *inventory.Worktree, entry journalEntry, err error) error {
	if errors.Is(err, archive.ErrChanged) {
		return changedError("HEAD")
	}
	if reason, _ := w.LockReason(); w.Facts.StaleLock != nil && reason != w.Facts.StaleLock.Reason {
		return changedError("its lock")
	}
	if changed := checkUnchanged(ctx, w, w.Path, entry); isGuard(changed) {
		return changed
	}
	if _, tooLarge := errors.AsType[archive.TooLargeError](err); tooLarge || ctx.Err() != nil {
		return err
	}
	return archiveFailed(filepath.Dir(string(entry.Archive)), err)
}

func archiveFailed(root string, err error) error {
	if fault.Is(err, archive.OutOfReach) {
		return fmt.Errorf("no archive can be written, so the worktree stays: %w", err)
	}
	return fault.Failed("archive-failed", "no archive could be written, so the worktree stays: %w", err).
		Next("%s", hintForFailedWrite(root, err))
}

func hintForFailedWrite(root string, err error) string {
	if fileio.DiskFull(err) {
		const hint = "free a few MiB on the disk of %s, or set worktreeCare.archiveDir to a folder on another"
		return fmt.Sprintf(hint, text.Tilde(root))
	}
	return fmt.Sprintf("mend the cause; archives go to %s, which worktreeCare.archiveDir can change", text.Tilde(root))
}
