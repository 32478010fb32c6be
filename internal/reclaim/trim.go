package reclaim

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// trim deletes the build output of an inspected worktree. Each folder is first moved to the trash, so
// that a build never meets half of one. With no room for that or for the journal, it goes in place.
func (e *Engine) trim(ctx context.Context, a Assessment) (freed int64, err error) {
	w := a.Worktree
	entry := newEntry(parking, w.Repo.GitDir, w.Worktree)
	entry.Parts = text.Raws(slices.Sorted(maps.Keys(w.Files.Droppable)))
	entry.saveTimesAboveParts()
	defer entry.putTimesBack() // also where there is no journal entry to close
	journalled := e.writeEntry(entry) == nil
	if err := e.checkUnleased(ctx, a); err != nil {
		return 0, e.abort(ctx, entry, err)
	}
	places := make([]string, len(entry.Parts))
	for i, rel := range entry.Parts {
		places[i] = entry.part(i)
		if journalled && w.Files.Droppable[string(rel)].IsDir() && folder.Rename(entry.part(i), entry.trash(i)) == nil {
			places[i] = entry.trash(i)
		}
	}
	failpoint.Reached("parked")
	if err := e.checkParked(ctx, a, entry, places); err != nil {
		return 0, e.abort(ctx, entry, err)
	}
	if journalled {
		e.advance(entry, trimming)
	}
	failpoint.Reached("trim")
	for i, rel := range entry.Parts {
		deleted, failure := e.deleteAndMeasure(places[i], w.Files.Droppable[string(rel)])
		freed += deleted
		if err == nil {
			err = failure
		}
	}
	if journalled && err != nil { // what is left is not what was judged to be build output
		err = e.abort(ctx, e.advance(entry, parking), err)
	} else if journalled {
		err = e.closeEntry(entry)
	}
	if err == nil || freed > 0 {
		e.logTrim(ctx, a, freed)
	}
	return freed, err
}

func (e *Engine) logTrim(ctx context.Context, a Assessment, freed int64) {
	const most = 10
	var names []string
	for _, build := range a.Worktree.BuildFolders[:min(len(a.Worktree.BuildFolders), most)] {
		names = append(names, build.Path)
	}
	event := a.Event(state.Trimmed, strings.Join(names, ", "))
	Space{Deleted: freed}.addTo(&event)
	e.log.Write(ctx, event)
}

// checkParked makes sure that no build has begun since the inspection, which would be left with part of its output.
func (e *Engine) checkParked(ctx context.Context, a Assessment, entry journalEntry, places []string) error {
	w := a.Worktree
	if err := e.checkUnused(ctx, w.Repo, a.Mode, w.Path, w.Admin); err != nil {
		return err
	}
	for i, rel := range text.Strings(entry.Parts) {
		now, err := folder.Walk(ctx, places[i])
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		madeAnew := places[i] != entry.part(i) && fileio.Exists(entry.part(i))
		if err != nil || madeAnew || w.Files.Droppable[rel].Difference(now) != "" {
			return changedError(rel)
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
	return filepath.Join(filepath.Dir(j.part(i)), j.tempName()+"-"+strconv.Itoa(i))
}

func unpark(entry journalEntry) error {
	var problems []error
	for i := range entry.Parts {
		if fileio.Exists(entry.trash(i)) {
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
