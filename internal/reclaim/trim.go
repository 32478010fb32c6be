package reclaim

import (
	"cmp"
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

// trim deletes the build output of an inspected worktree. Each folder is first moved aside, so
// that a build never meets half of one. With no room for that or for the journal, it goes in place.
func (e *Engine) trim(ctx context.Context, it Item) (freed int64, err error) {
	in := newIntent(parking, it.Repo.GitDir, it.Worktree.Worktree)
	in.Parts = text.Raws(slices.Sorted(maps.Keys(it.Files.Droppable)))
	in.saveTimesAboveParts()
	defer in.putTimesBack() // also where there is no journal entry to close
	journalled := e.note(in) == nil
	if err := e.unleased(ctx, it); err != nil {
		return 0, e.abort(ctx, in, err)
	}
	places := make([]string, len(in.Parts))
	for i, rel := range in.Parts {
		places[i] = in.part(i)
		if journalled && it.Files.Droppable[string(rel)].IsDir() && folder.Rename(in.part(i), in.trash(i)) == nil {
			places[i] = in.trash(i)
		}
	}
	failpoint.Reached("parked")
	if err := e.checkParked(ctx, it, in, places); err != nil {
		return 0, e.abort(ctx, in, err)
	}
	if journalled {
		e.advance(in, trimming)
	}
	failpoint.Reached("trim")
	var tally folder.Tally
	for i, rel := range in.Parts {
		seen := it.Files.Droppable[string(rel)]
		if failure := folder.Delete(places[i], seen); failure == nil {
			seen.Each(tally.Add)
		} else {
			err = cmp.Or(err, failure)
		}
	}
	if journalled && err != nil { // what is left is not what was judged to be build output
		err = e.abort(ctx, e.advance(in, parking), err)
	} else if journalled {
		err = e.strike(in)
	}
	var names []string
	for _, build := range it.BuildFolders[:min(len(it.BuildFolders), 10)] {
		names = append(names, build.Path)
	}
	if err == nil || tally.Freed > 0 {
		e.logItem(ctx, state.Trimmed, it, strings.Join(names, ", "), tally.Freed)
	}
	return tally.Freed, err
}

// checkParked makes sure that no build has begun since the inspection, which would be left with part of its output.
func (e *Engine) checkParked(ctx context.Context, it Item, in intent, places []string) error {
	if err := e.unused(ctx, it.Repo, it.Path, it.Admin); err != nil {
		return err
	}
	for i, rel := range text.Strings(in.Parts) {
		now, err := folder.Walk(ctx, places[i])
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err != nil || it.Files.Droppable[rel].Difference(now) != "" || (places[i] != in.part(i) && fileio.Exists(in.part(i))) {
			return changedError(rel)
		}
	}
	return nil
}

func (in *intent) saveTimesAboveParts() {
	names := map[string][]string{}
	for i := range in.Parts {
		dir, name := filepath.Split(in.part(i))
		names[dir] = append(names[dir], name)
	}
	for dir, parts := range names {
		in.saveTime(dir, parts...)
	}
}

func (in intent) part(i int) string { return filepath.Join(string(in.Path), string(in.Parts[i])) }

// trash is where a part is while it is being deleted.
func (in intent) trash(i int) string {
	return filepath.Join(filepath.Dir(in.part(i)), in.mark()+"-"+strconv.Itoa(i))
}

func unpark(in intent) (err error) {
	for i := range in.Parts {
		if fileio.Exists(in.trash(i)) {
			err = cmp.Or(err, folder.Merge(in.trash(i), in.part(i), olderSuffix()))
		}
	}
	return err
}

func emptyTrash(ctx context.Context, in intent) (err error) {
	for i := range in.Parts {
		err = cmp.Or(err, folder.Discard(ctx, in.trash(i)))
	}
	return err
}
