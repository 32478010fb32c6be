package reclaim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// ownRoots lists the folders that commands with this home keep archives in.
func (e *Engine) ownRoots(settings config.Settings) []string {
	roots, _ := e.dirs.ArchiveDirs().List() // the catalog warns of that
	return append(roots, e.dirs.Archives(settings.ArchiveDir), e.dirs.Archives(""))
}

// findTrim loads the archive that a worktree's note names, from whichever folder has it.
func (e *Engine) findTrim(
	w git.Worktree, noted trimnote.Folder, settings config.Settings,
) (*archive.Archive, error) {
	roots := e.ownRoots(settings)
	isOurs := noted.Root == "" || slices.Contains(roots, string(noted.Root))
	if !isOurs && filepath.IsAbs(string(noted.Root)) { // a command with another home wrote it
		roots = append(roots, string(noted.Root))
	}
	for _, root := range roots {
		if dir := filepath.Join(root, noted.Archive); archive.IsID(noted.Archive) && fileio.Exists(dir) {
			trim, err := archive.Load(dir)
			if err != nil {
				return nil, err
			}
			return trim, trim.CheckList()
		}
	}
	if e.mayBeAway(noted, roots, isOurs) {
		forget := text.ShellJoin("rm", filepath.Join(w.Admin, trimnote.File))
		place := cmp.Or(text.Tilde(string(noted.Root)), "a folder of archives")
		return nil, fault.Failed(archive.OutOfReach, "its archive %s is in %s, which is out of reach", noted.Archive, place).
			Next("mount that disk, or run this where the trim ran; if it is gone for good, forget the trim: %s", forget)
	}
	return nil, fault.Failed(archive.NotFound, "its archive %s is gone", noted.Archive).
		Next("see what happened: %s", text.Command("log"))
}

// mayBeAway is for a trim that none of the roots has.
func (e *Engine) mayBeAway(noted trimnote.Folder, roots []string, isOurs bool) bool {
	root := string(noted.Root)
	switch {
	case root == "":
		return slices.ContainsFunc(roots, func(root string) bool { return archive.CheckRoot(e.dirs, root) != nil })
	case !isOurs && !fileio.Exists(root):
		return true
	}
	return archive.IsRootAway(root, string(noted.Mount))
}

// trimmedFolders finds the folders that the store has for a worktree which lacks them.
// Lost has those whose archive cannot be used.
func (e *Engine) trimmedFolders(
	w git.Worktree, settings config.Settings,
) (held []archive.StoredDependency, lost map[string]error, err error) {
	note, err := trimnote.Read(w.Admin)
	lost = map[string]error{}
	folders := map[string]map[string]archive.StoredDependency{} // by id, and then by path
	problems := map[string]error{}
	for _, trimmed := range note.Lacking(w.Path).Folders {
		id := trimmed.Archive
		if id == "" {
			continue
		}
		if _, tried := problems[id]; !tried {
			trim, err := e.findTrim(w, trimmed, settings)
			problems[id] = err
			if err == nil {
				folders[id] = trim.FoldersByPath()
			}
		}
		if problems[id] != nil {
			lost[string(trimmed.Path)] = problems[id]
		} else if one, found := folders[id][string(trimmed.Path)]; found {
			held = append(held, one)
		}
	}
	return held, lost, err
}

// trimsToTakeOver returns the folders that the archive of a worktree must have besides its own. A trim that is gone or
// damaged holds nothing up, and one that may yet be read does.
func (e *Engine) trimsToTakeOver(w *inventory.Worktree) ([]archive.StoredDependency, error) {
	held, lost, err := e.trimmedFolders(w.Worktree, w.Settings)
	for _, rel := range slices.Sorted(maps.Keys(lost)) {
		cause := lost[rel]
		isBeyondUse := fault.Is(cause, archive.NotFound) || fault.Is(cause, archive.Damaged) ||
			errors.Is(cause, fs.ErrNotExist)
		if !isBeyondUse {
			return nil, fmt.Errorf("the worktree stays, since a trim has its %s, and %w", rel, cause)
		}
	}
	return held, err
}

// dropTakenOver deletes the trims of which a removal's archive has taken over every folder.
// One of another home stays, since our locks do not cover it.
func (e *Engine) dropTakenOver(ctx context.Context, taken []archive.StoredDependency, settings config.Settings) {
	roots := e.ownRoots(settings)
	counts := map[string]int{}
	for _, held := range taken {
		counts[held.Archive.Dir]++
		isOurs := slices.Contains(roots, filepath.Dir(held.Archive.Dir))
		if isOurs && held.Archive.IsTrim() && counts[held.Archive.Dir] == len(held.Archive.Dependencies) {
			_ = e.erase(ctx, held.Archive, noWait) // if it stays, it expires
		}
	}
}
