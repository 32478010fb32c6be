package reclaim

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/state"
	"worktree-care/internal/trimnote"
)

// drain moves parked dependency folders into the store, batch by batch. No file is deleted before the
// archive on disk has it, and each batch makes room for the next.
type drain struct {
	engine *Engine
	entry  journalEntry
	writer *archive.TrimWriter
	parts  []parked
	stored archive.Batch // the last one, whose files are not deleted yet
}

// blockSize is the most that an entry usually takes beyond its bytes.
const blockSize = 4 << 10

// smallestBatch is tried even if the disk seems to have no room for it.
const smallestBatch = 64 << 10

// batchBudget is how many plain bytes a batch may have.
func (d *drain) batchBudget() int64 {
	storeDisk, err := folder.DiskOf(d.writer.Archive.Dir)
	if err != nil {
		return math.MaxInt64
	}
	ownDisk, err := folder.DiskOf(string(d.entry.Path))
	if err != nil || ownDisk.Mount != storeDisk.Mount { // deleting makes no room for the store
		return math.MaxInt64
	}
	return max(storeDisk.Free/2, smallestBatch)
}

func (d *drain) storeBatch(ctx context.Context) (err error) {
	// One at a time, since each counts on the room that it has just measured.
	d.engine.batchTurn.Lock()
	defer d.engine.batchTurn.Unlock()
	var dirs []string
	for _, part := range d.parts {
		dirs = append(dirs, part.at)
	}
	d.stored, err = d.writer.StoreBatch(ctx, dirs, d.batchBudget())
	return err
}

// run goes on until the trash is gone, and returns the bytes that deleting gave back.
func (d *drain) run(ctx context.Context) (deleted int64, err error) {
	defer d.writer.Close()
	for d.writer.Archive.Partial {
		failpoint.Reached("batch")
		freed, err := d.deleteStored()
		deleted += freed
		if err != nil {
			return deleted, err
		}
		if err := d.storeBatch(ctx); err != nil {
			return deleted, err
		}
	}
	failpoint.Reached("trim")
	for i, part := range d.parts {
		if part.seen == nil {
			continue
		}
		freed, err := folder.DeleteAndMeasure(part.at, part.seen)
		deleted += freed
		if errors.Is(err, folder.ErrLeftOver) {
			return deleted, changedError(string(d.entry.Parts[i]))
		}
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// deleteStored deletes the files of the last batch. Their folders stay until the end.
func (d *drain) deleteStored() (deleted int64, err error) {
	for i, files := range d.stored {
		part := d.parts[i]
		for rel := range files {
			freed, err := folder.DeleteAndMeasure(filepath.Join(part.at, rel), part.seen.Find(rel))
			deleted += freed
			if errors.Is(err, folder.ErrLeftOver) {
				return deleted, changedError(string(d.entry.Parts[i]))
			}
			// Any other failure, as in a read-only folder, leaves the file for the end.
		}
		_ = fileio.Sync(part.at) // a file system may count the blocks as free only then
	}
	return deleted, nil
}

// hasRoomToGoBack is for a drain that the disk has stopped. It frees the pieces of the batch that failed, and
// reports whether what was stored before fits on the disk once more.
func (d *drain) hasRoomToGoBack(ctx context.Context) bool {
	trim := d.writer.Archive
	_, _ = archive.Sweep(ctx, filepath.Dir(trim.Dir)) // if it fails, there is that much less room
	var size int64
	for _, held := range trim.Folders() {
		err := held.Entries(ctx, func(e folder.Entry, _ io.Reader) error {
			size += e.Size + blockSize
			return nil
		})
		if err != nil {
			return false
		}
	}
	disk, err := folder.DiskOf(string(d.entry.Path))
	return err == nil && size < disk.Free
}

// resumeDrain finishes a trim that was cut short after it began to delete. Anything may have happened
// since, so what is left is compared with the archive.
func (e *Engine) resumeDrain(ctx context.Context, entry journalEntry) error {
	d := &drain{engine: e, entry: entry}
	var rests []*folder.Node
	for i := range entry.Parts {
		rest, err := folder.Walk(ctx, entry.trash(i))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		d.parts = append(d.parts, parked{at: entry.trash(i), seen: rest})
		rests = append(rests, rest)
	}
	trim, err := archive.Load(string(entry.Archive))
	if !slices.ContainsFunc(rests, func(rest *folder.Node) bool { return rest != nil }) {
		if err != nil {
			return nil
		}
		e.logResumed(ctx, entry, state.Trimmed, trim)
		return entry.noteTrim(trim)
	}
	if err == nil {
		spendReserveIfFull(trim.Store())
		d.writer, d.stored, err = trim.ResumeTrim(ctx, rests)
	}
	if err == nil {
		_, err = d.run(ctx)
	}
	if err == nil {
		e.logResumed(ctx, entry, state.Trimmed, trim)
		return entry.noteTrim(trim)
	}
	if fileio.DiskFull(err) && (d.writer == nil || !d.hasRoomToGoBack(ctx)) {
		return trimFailed(filepath.Dir(string(entry.Archive)), err)
	}
	return e.undrain(ctx, e.advance(entry, undraining))
}

// undrain makes the parked folders whole again from the archive, and puts them back. The archive stays.
func (e *Engine) undrain(ctx context.Context, entry journalEntry) error {
	err := entry.refillTrash(ctx)
	if isBeyondMending(err, string(entry.Archive)) {
		const message = "the trim of %s was cut short, and only what it had not yet deleted is back: %w"
		e.warn(fault.Failed("salvaged", message, entry.Path, err).Next("install its dependencies again"))
	} else if err != nil {
		return err
	}
	if err := unpark(entry); err != nil {
		return err
	}
	if err := fileio.Barrier(string(entry.Path)); err != nil {
		return err
	}
	var back []string
	for i, rel := range entry.Parts {
		if fileio.Exists(entry.part(i)) {
			back = append(back, string(rel))
		}
	}
	return trimnote.Update(string(entry.Admin), back)
}

func (j journalEntry) refillTrash(ctx context.Context) error {
	trim, err := archive.Load(string(j.Archive))
	if err != nil {
		return err
	}
	if err := j.noteTrim(trim); err != nil && !fileio.DiskFull(err) {
		return err
	}
	for i, rel := range j.Parts {
		held, found := trim.Folder(string(rel))
		if !found || !fileio.Exists(j.trash(i)) { // one that is all gone comes back as any trimmed folder does
			continue
		}
		if held.IsEmpty() { // no batch had reached it
			continue
		}
		refill := filepath.Join(filepath.Dir(j.part(i)), j.tempName()+"-refill")
		if err := folder.Discard(ctx, refill); err != nil {
			return err
		}
		err := held.Build(ctx, refill)
		if err == nil {
			err = fillIn(refill, j.trash(i))
		}
		discardErr := folder.Discard(ctx, refill)
		if err := errors.Join(err, discardErr); err != nil {
			return err
		}
	}
	return nil
}
