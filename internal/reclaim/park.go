package reclaim

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"

	"worktree-care/internal/archive"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// parked is a part of a trim: where it is now, and how the inspection saw it.
type parked struct {
	at   string
	seen *folder.Node
}

func newParkingEntry(w *inventory.Worktree, parts []string) journalEntry {
	entry := newEntry(parking, w.Repo.GitDir, w.Worktree)
	entry.Parts = text.Raws(parts)
	entry.saveTimesAboveParts()
	return entry
}

// checkParked makes sure that no build has begun since the inspection, which would be left with part of its output.
func (e *Engine) checkParked(ctx context.Context, a Assessment, entry journalEntry, parts []parked) error {
	failpoint.Reached("parked")
	w := a.Worktree
	if err := e.checkUnused(ctx, w.Repo, a.Mode, entry.foldersOf(w)...); err != nil {
		return err
	}
	if err := entry.checkOutsideUnchanged(ctx, w); err != nil {
		return err
	}
	for i, part := range parts {
		now, err := folder.Walk(ctx, part.at)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		madeAnew := part.at != entry.part(i) && fileio.Exists(entry.part(i))
		if err != nil || madeAnew || part.seen.Difference(now) != "" {
			return changedError(string(entry.Parts[i]))
		}
	}
	return nil
}

func (j *journalEntry) saveTimesAboveParts() {
	names := map[string][]string{}
	for i := range j.Parts {
		dir, name := filepath.Split(j.part(i))
		names[dir] = append(names[dir], name)
	}
	for dir, parts := range names {
		j.saveTime(dir, parts...)
	}
}

func (j journalEntry) part(i int) string { return filepath.Join(string(j.Path), string(j.Parts[i])) }

// trash is where a part is while it is being deleted.
func (j journalEntry) trash(i int) string {
	if j.InPlace {
		return j.part(i)
	}
	return filepath.Join(filepath.Dir(j.part(i)), j.tempName()+"-"+strconv.Itoa(i))
}

// rollBackTrim is for a trim that has deleted nothing.
func rollBackTrim(ctx context.Context, entry journalEntry) error {
	if err := unpark(entry); err != nil || entry.Archive == "" {
		return err
	}
	note, _ := trimnote.Read(string(entry.Admin)) // no trim begins with one that cannot be read
	if note.Names(filepath.Base(string(entry.Archive))) {
		if err := trimnote.Update(string(entry.Admin), text.Strings(entry.Parts)); err != nil {
			return err
		}
	}
	return archive.Erase(ctx, nil, string(entry.Archive))
}

func unpark(entry journalEntry) error {
	var problems []error
	for i := range entry.Parts {
		if !entry.InPlace && fileio.Exists(entry.trash(i)) {
			problems = append(problems, folder.Merge(entry.trash(i), entry.part(i), olderSuffix()))
		}
	}
	return errors.Join(problems...)
}

func emptyTrash(ctx context.Context, entry journalEntry) error {
	var problems []error
	for i := range entry.Parts {
		problems = append(problems, folder.Discard(ctx, entry.trash(i)))
	}
	return errors.Join(problems...)
}
