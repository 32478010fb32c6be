package reclaim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/state"
)

var journalFormat = state.Format[journalEntry]{Name: "journal entry", Version: 2}

func (e *Engine) journalDir() string { return filepath.Join(e.dirs.State, "journal") }

func (e *Engine) journalFile(path string) string {
	return filepath.Join(e.journalDir(), state.Key(path)+".toml")
}

// writeEntry never writes over the entry of other work, which is all that knows where that work's folders are.
func (e *Engine) writeEntry(entry journalEntry) error {
	if err := state.RefuseRoot(string(entry.GitDir)); err != nil {
		return err
	}
	file := e.journalFile(string(entry.Path))
	other, err := journalFormat.Read(file)
	if fileio.Exists(file) && (err != nil || other.Token != entry.Token) {
		return fmt.Errorf("earlier work on %s is not settled", entry.Path)
	}
	if err := e.checkDisks(other); err != nil {
		return err
	}
	entry.Disks = other.Disks
	if entry.Disks == nil {
		entry.Disks = entry.measureDisks()
	}
	if fileio.Exists(file) { // a phase rests on all that the one before has done
		if err := fileio.Barrier(entry.places()...); err != nil {
			return err
		}
	}
	entry.Run = cmp.Or(entry.Run, e.log.Run)
	return journalFormat.Write(file, entry)
}

// advance writes the next phase of work that must go on even if the journal cannot be written.
func (e *Engine) advance(entry journalEntry, next phase) journalEntry {
	entry.Phase = next
	if err := e.writeEntry(entry); err != nil {
		e.warn(err)
	}
	return entry
}

// closeEntry ends a transaction, once every disk has its changes.
func (e *Engine) closeEntry(entry journalEntry) error {
	file := e.journalFile(string(entry.Path))
	if other, err := journalFormat.Read(file); err == nil && other.Token != entry.Token {
		return nil
	}
	if err := e.CheckReach(string(entry.Path)); err != nil {
		return err
	}
	if err := entry.updateRecord(); err != nil {
		return err
	}
	entry.putTimesBack()
	if err := fileio.Barrier(entry.places()...); err != nil {
		return err
	}
	if err := e.CheckReach(string(entry.Path)); err != nil { // or the barrier may have missed that disk
		return err
	}
	if err := fileio.Remove(file); err != nil {
		return err
	}
	// If the entry came back after a power cut, work that was reported as done might be rolled back.
	if err := fileio.Sync(e.journalDir()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// finishOrRollBack takes a transaction to its end or back to its start, and closes its entry.
// It serves errors, Ctrl-C and the recovery from a kill alike, and Ctrl-C does not interrupt it.
func (e *Engine) finishOrRollBack(ctx context.Context, entry journalEntry) error {
	ctx = context.WithoutCancel(ctx)
	err := e.CheckReach(string(entry.Path))
	if err != nil {
		return err
	}
	switch entry.Phase {
	case archiving:
		err = e.rollBackRemoval(ctx, entry)
	case deleting:
		err = e.resumeDeletion(ctx, entry)
	case refilling:
		err = e.refill(ctx, entry)
	case returning:
		err = e.putBack(entry)
	case parking:
		err = rollBackTrim(ctx, entry)
	case draining:
		err = e.resumeDrain(ctx, entry)
	case undraining:
		err = e.undrain(ctx, entry)
	case unpacking:
		err = finishUnpacking(ctx, entry)
	case trimming:
		err = emptyTrash(ctx, entry)
	case restoring:
		err = e.finishOrRollBackRestore(ctx, entry)
	case creating:
		err = finishOrRollBackCreation(ctx, entry)
	case erasing:
		err = eraseArchive(ctx, entry)
	case shedding:
		err = archive.FinishShedding(ctx, string(entry.Archive))
	default:
		err = fmt.Errorf("the journal entry %s has the unknown phase %q", e.journalFile(string(entry.Path)), entry.Phase)
	}
	if err != nil {
		return err
	}
	if err := e.settleOutside(ctx, entry); err != nil {
		return err
	}
	if entry.Phase == deleting {
		e.removeEmptiedFolders(ctx, entry)
	}
	return e.closeEntry(entry)
}

// abort rolls back work that failed with cause, and returns that.
func (e *Engine) abort(ctx context.Context, entry journalEntry, cause error) error {
	if err := e.finishOrRollBack(ctx, entry); err != nil {
		return fault.Failed("unsettled", "%v; undoing the work failed too: %w", fmt.Sprint(cause), err).
			Next("nothing is lost; mend the cause, and any command that changes something will settle it")
	}
	if entry.Archive != "" { // the pieces that it wrote may be what fills the disk
		_, _ = archive.Sweep(context.WithoutCancel(ctx), filepath.Dir(string(entry.Archive)))
	}
	return cause
}
