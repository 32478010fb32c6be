package reclaim

import (
	"context"
	"errors"
	"path/filepath"
	"syscall"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// storeDependencies stores a worktree's dependency folders, and deletes them. After an error they are
// whole and in their places, unless the disk is so full that the journal has to keep the work for later.
// If it returns an archive, it has logged the trim, with what was dropped before.
func (e *Engine) storeDependencies(
	ctx context.Context, a Assessment, held *pathLock, dropped Space,
) (Space, *archive.Archive, error) {
	w := a.Worktree
	if err := held.retry(ctx); err != nil {
		return Space{}, nil, trimFailed(e.dirs.Archives(w.Settings.ArchiveDir), err)
	}
	var paths []string
	for _, d := range a.dependenciesToTrim() {
		paths = append(paths, d.Path)
	}
	if _, err := trimnote.Read(w.Admin); err != nil {
		return Space{}, nil, err
	}
	root, err := e.prepareArchiveFolder(w.Settings)
	if err != nil {
		return Space{}, nil, err
	}
	entry := newParkingEntry(w, paths)
	entry.Archive = text.Raw(filepath.Join(root, archive.NewID()))
	if err := e.writeEntry(entry); err != nil {
		return Space{}, nil, trimFailed(root, err)
	}
	d, err := e.storeAndPark(ctx, a, entry)
	if err != nil {
		return Space{}, nil, e.abort(ctx, entry, err)
	}
	deleted, err := d.run(context.WithoutCancel(ctx))
	space := Space{Deleted: deleted, Stored: d.writer.Archive.Added()}
	switch {
	case fileio.DiskFull(err) && !d.hasRoomToGoBack(ctx):
		return space, nil, trimFailed(root, err) // the next command goes on from here
	case fileio.DiskFull(err):
		return Space{}, nil, e.abort(ctx, e.advance(d.entry, undraining), trimFailed(root, err))
	case err != nil:
		return Space{}, nil, e.abort(ctx, e.advance(d.entry, undraining), err)
	}
	// While the journal still has it, so that no trim is missing from the log.
	e.logTrim(ctx, a, dropped.Plus(space), d.writer.Archive)
	if err := entry.noteTrim(d.writer.Archive); err != nil {
		return space, d.writer.Archive, err
	}
	return space, d.writer.Archive, e.closeEntry(d.entry)
}

// storeAndPark stores the first batch, which is all unless room is short, while the folders are in their
// places. Then it moves them to the trash, and makes sure that they are still as they were stored.
func (e *Engine) storeAndPark(ctx context.Context, a Assessment, entry journalEntry) (d *drain, err error) {
	w := a.Worktree
	root := filepath.Dir(string(entry.Archive))
	writer, err := archive.BeginTrim(ctx, w, a.dependenciesToTrim(), string(entry.Archive), a.Verdict.Reason)
	if err != nil {
		return nil, trimFailed(root, err)
	}
	defer func() {
		if err != nil {
			writer.Close()
		}
	}()
	d = &drain{engine: e, entry: entry, writer: writer}
	for i, dependency := range a.dependenciesToTrim() {
		d.parts = append(d.parts, parked{at: entry.part(i), seen: dependency.Node})
	}
	if err := d.storeBatch(ctx); err != nil {
		if changed := e.checkParked(ctx, a, entry, d.parts); isGuard(changed) {
			return nil, changed
		}
		return nil, trimFailed(root, err)
	}
	if err := e.checkUnleased(ctx, a); err != nil {
		return nil, err
	}
	if err := d.park(); err != nil {
		return nil, err
	}
	if err := e.checkParked(ctx, a, entry, d.parts); err != nil {
		return nil, err
	}
	// A disk with no room even for the note gets that once the files have gone.
	if err := entry.noteTrim(writer.Archive); err != nil && !fileio.DiskFull(err) {
		return nil, trimFailed(root, err)
	}
	d.entry.Phase = draining
	if err := e.writeEntry(d.entry); err != nil {
		return nil, trimFailed(root, err)
	}
	return d, nil
}

// noteTrim sees to it that the worktree's note names the trim.
func (j journalEntry) noteTrim(trim *archive.Archive) error {
	note, err := trimnote.Read(string(j.Admin))
	if err != nil || note.Names(trim.ID) {
		return err
	}
	return trimnote.Update(string(j.Admin), nil, trim.AsTrimmed()...)
}

// park moves the folders to the trash. If overlayfs cannot rename one, they all stay in place.
func (d *drain) park() error {
	for i := range d.parts {
		err := folder.Rename(d.entry.part(i), d.entry.trash(i))
		if errors.Is(err, syscall.EXDEV) {
			err = unpark(d.entry)
			d.entry.InPlace = true
			return err
		}
		if err != nil {
			return err
		}
	}
	for i := range d.parts {
		d.parts[i].at = d.entry.trash(i)
	}
	return nil
}

func trimFailed(root string, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, state.ErrBusy) {
		return err
	}
	return fault.Failed("archive-failed", "its dependency folders could not be stored: %w", err).
		Next("%s", hintForFailedWrite(root, err))
}
