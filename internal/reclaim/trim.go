package reclaim

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"worktree-care/internal/folder"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// trim deletes the build output of an inspected worktree. Each folder is first moved aside, so
// that a build never meets half of one. With no room for that or for the journal, it goes in place.
func (e *Engine) trim(ctx context.Context, it Item) (freed int64, err error) {
	in := newIntent(trimming, it.Repo.GitDir, it.Worktree.Worktree)
	parts := slices.Sorted(maps.Keys(it.Files.Droppable))
	trash := map[string]string{}
	for i, rel := range parts {
		if it.Files.Droppable[rel].IsDir() {
			trash[rel] = filepath.Join(it.Path, filepath.Dir(rel), in.mark()+"-"+strconv.Itoa(i))
			in.Trash = append(in.Trash, text.Raw(trash[rel]))
		}
	}
	journalled := e.note(in) == nil
	var tally folder.Tally
	for _, rel := range parts {
		path, seen := filepath.Join(it.Path, rel), it.Files.Droppable[rel]
		doomed := path
		if journalled && seen.IsDir() && folder.Rename(path, trash[rel]) == nil {
			doomed = trash[rel]
		}
		failure := folder.Delete(doomed, seen)
		if failure == nil {
			seen.Each(tally.Add)
		} else if doomed != path { // what is left is not what was judged to be build output
			failure = errors.Join(failure, folder.Merge(doomed, path, in.mark()))
		}
		if err = cmp.Or(err, failure); ctx.Err() != nil {
			break
		}
	}
	if journalled {
		err = cmp.Or(err, e.strike(in))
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

func emptyTrash(ctx context.Context, in intent) (err error) {
	for _, path := range text.Strings(in.Trash) {
		if strings.HasPrefix(filepath.Base(path), in.mark()) {
			err = cmp.Or(err, folder.Discard(ctx, path))
		}
	}
	return err
}
