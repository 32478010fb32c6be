package reclaim

import (
	"context"
	"errors"
	"maps"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// trim takes the build output of an inspected worktree. Compiler output goes first, since that needs no
// room. The archive is that of the dependency folders, if there were any.
func (e *Engine) trim(
	ctx context.Context, a Assessment, held *pathLock,
) (space Space, stored *archive.Archive, err error) {
	files := a.Worktree.Files
	if len(files.Droppable) > 0 || len(a.Worktree.GoingOutside()) > 0 {
		space.Deleted, err = e.dropOutput(ctx, a)
	}
	if err == nil && len(a.dependenciesToTrim()) > 0 {
		var more Space
		more, stored, err = e.storeDependencies(ctx, a, held, space)
		space = space.Plus(more)
	}
	if stored == nil && (err == nil || space.Deleted > 0) {
		e.logTrim(ctx, a, space, nil)
	}
	return space, stored, err
}

func (e *Engine) logTrim(ctx context.Context, a Assessment, space Space, stored *archive.Archive) {
	var names []string
	for _, build := range a.Worktree.AllBuildFolders() {
		if build.Class != inventory.Dependencies || (stored != nil && !a.isLinked(build.Path)) {
			names = append(names, build.Path)
		}
	}
	event := a.Event(state.Trimmed, text.SomeOf(names, 3))
	space.addTo(&event)
	if stored != nil {
		event.Archive = text.OrNil(stored.ID)
	}
	e.log.Write(ctx, event)
}

// dropOutput deletes compiler output. Each folder is first moved to the trash, so that a build never
// meets half of one. With no room for that or for the journal, it goes in place.
func (e *Engine) dropOutput(ctx context.Context, a Assessment) (deleted int64, err error) {
	w := a.Worktree
	entry := newParkingEntry(w, slices.Sorted(maps.Keys(w.Files.Droppable)))
	entry.Outside = outsidePartsOf(w)
	defer entry.putTimesBack() // also where there is no journal entry to close
	journalled := e.writeEntry(entry) == nil
	if err := e.checkUnleased(ctx, a); err != nil {
		return 0, e.abort(ctx, entry, err)
	}
	parts := make([]parked, len(entry.Parts))
	for i, rel := range text.Strings(entry.Parts) {
		parts[i] = parked{at: entry.part(i), seen: w.Files.Droppable[rel]}
		if journalled && parts[i].seen.IsDir() && folder.Rename(entry.part(i), entry.trash(i)) == nil {
			parts[i].at = entry.trash(i)
		}
	}
	if journalled {
		entry.parkOutside()
	}
	if err := e.checkParked(ctx, a, entry, parts); err != nil {
		return 0, e.abort(ctx, entry, err)
	}
	if journalled {
		e.advance(entry, trimming)
	}
	failpoint.Reached("trim")
	for _, part := range parts {
		freed, failure := folder.DeleteAndMeasure(part.at, part.seen)
		deleted += freed
		if err == nil {
			err = failure
		}
	}
	freed, failure := entry.dropOutside(w)
	deleted += freed
	err = errors.Join(err, failure)
	e.warnOfOutside(w)
	switch {
	case journalled && err != nil: // what is left is not what was judged to be build output
		return deleted, e.abort(ctx, e.advance(entry, parking), err)
	case journalled:
		err = e.closeEntry(entry)
	}
	if err == nil {
		_ = trimnote.Update(w.Admin, nil, w.OutputAsTrimmed()...) // it only tells what to build again
	}
	return deleted, err
}
