package reclaim

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
)

// outsidePart is a folder of compiler output outside the worktree. A trim or a removal renames it aside and
// checks it with the rest, and deletes it last. What is data in it then goes back.
type outsidePart struct {
	Path text.Raw   `toml:"path"`
	Kept []text.Raw `toml:"kept,omitempty"`
}

// outsidePartsOf is in the order of GoingOutside.
func outsidePartsOf(w *inventory.Worktree) []outsidePart {
	var parts []outsidePart
	for _, o := range w.GoingOutside() {
		parts = append(parts, outsidePart{Path: text.Raw(o.Path), Kept: text.Raws(o.Kept)})
	}
	return parts
}

func (j journalEntry) outsideTrash(i int) string {
	return filepath.Join(filepath.Dir(string(j.Outside[i].Path)), j.tempName()+"-outside-"+strconv.Itoa(i))
}

// outsideAt is where a part is now.
func (j journalEntry) outsideAt(i int) string {
	if fileio.Exists(j.outsideTrash(i)) {
		return j.outsideTrash(i)
	}
	return string(j.Outside[i].Path)
}

// parkOutside leaves a part in place if it cannot be renamed, as on a full disk. It is then deleted where it stands.
func (j journalEntry) parkOutside() {
	for i, part := range j.Outside {
		_ = folder.Rename(string(part.Path), j.outsideTrash(i))
	}
}

// foldersOf lists those in which nobody may be: the worktree's, and its parked outside output.
func (j journalEntry) foldersOf(w *inventory.Worktree) []string {
	dirs := w.Folders()
	for i := range j.Outside {
		dirs = append(dirs, j.outsideTrash(i))
	}
	return dirs
}

// checkOutsideUnchanged makes sure that no build has begun since the inspection.
func (j journalEntry) checkOutsideUnchanged(ctx context.Context, w *inventory.Worktree) error {
	seen := w.GoingOutside()
	for i, part := range j.Outside {
		at := j.outsideAt(i)
		now, err := folder.Walk(ctx, at)
		madeAnew := at != string(part.Path) && fileio.Exists(string(part.Path))
		if err != nil || madeAnew || seen[i].Root.Difference(now) != "" {
			return changedError(text.Tilde(string(part.Path)))
		}
	}
	return nil
}

// dropOutside deletes what the inspection saw of each part, and returns the bytes that this gave back.
func (j journalEntry) dropOutside(w *inventory.Worktree) (deleted int64, err error) {
	seen := w.GoingOutside()
	var problems []error
	for i := range j.Outside {
		failpoint.Reached("drop outside")
		freed, err := j.Outside[i].drop(j.outsideAt(i), seen[i].Root)
		deleted += freed
		problems = append(problems, err)
	}
	return deleted, errors.Join(append(problems, j.unparkOutside())...)
}

func (p outsidePart) drop(at string, root *folder.Node) (int64, error) {
	deleted, err := folder.DeleteAndMeasure(at, inventory.WithoutKept(root, text.Strings(p.Kept)))
	if errors.Is(err, folder.ErrLeftOver) { // its data, or something new
		return deleted, nil
	}
	return deleted, err
}

// settleOutside is for work that was cut short. Parts that had passed their checks are deleted, and others go back.
func (e *Engine) settleOutside(ctx context.Context, entry journalEntry) error {
	if entry.Phase != deleting && entry.Phase != trimming {
		return entry.unparkOutside()
	}
	for i, part := range entry.Outside {
		if !fileio.Exists(entry.outsideTrash(i)) {
			continue
		}
		root, err := folder.Walk(ctx, entry.outsideTrash(i))
		if err == nil {
			_, err = part.drop(entry.outsideTrash(i), root)
		}
		if err != nil {
			e.warn(staysOutside(fmt.Errorf("some of %s stays: %w", text.Tilde(string(part.Path)), err)))
		}
	}
	return entry.unparkOutside()
}

func (j journalEntry) unparkOutside() error {
	var problems []error
	for i, part := range j.Outside {
		if fileio.Exists(j.outsideTrash(i)) {
			problems = append(problems, folder.Merge(j.outsideTrash(i), string(part.Path), olderSuffix()))
		}
	}
	return errors.Join(problems...)
}

// warnOfOutside says what a trim or a removal has left of the worktree's outside output.
func (e *Engine) warnOfOutside(w *inventory.Worktree) {
	for _, o := range w.Outside {
		name := o.Tool + "'s folder " + text.Tilde(o.Path)
		switch {
		case o.Problem != nil:
			e.warn(staysOutside(fmt.Errorf("%s stays: %w", name, o.Problem)))
		case len(o.Kept) > 0:
			e.warn(staysOutside(fmt.Errorf("the data in %s stays, such as %s", name, o.Kept[0])))
		}
	}
}

// staysOutside gives the next step, which is not to run the command again: its worktree may be gone by now.
func staysOutside(what error) error {
	return fault.Failed("failed", "%w", what).Next("no archive has that; look at it, and delete what you do not need")
}
