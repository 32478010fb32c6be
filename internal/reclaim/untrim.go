package reclaim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// findTrim loads the archive with that id from whichever folder has it.
func (e *Engine) findTrim(id string, settings config.Settings) (*archive.Archive, error) {
	roots, _ := e.dirs.ArchiveDirs().List() // the catalog warns of that
	roots = append(roots, e.dirs.Archives(settings.ArchiveDir), e.dirs.Archives(""))
	for _, root := range roots {
		if dir := filepath.Join(root, id); archive.IsID(id) && fileio.Exists(dir) {
			return archive.Load(dir)
		}
	}
	return nil, fault.Failed(archive.NotFound, "its archive %s is gone", id).
		Next("see what happened: %s", text.Command("log"))
}

// trimmedFolders finds the folders that the store has for a worktree which lacks them.
// Lost has those whose archive cannot be used.
func (e *Engine) trimmedFolders(
	w git.Worktree, settings config.Settings,
) (held []archive.HeldFolder, lost map[string]error, err error) {
	note, err := inventory.ReadTrimNote(w.Admin)
	lost = map[string]error{}
	for _, trimmed := range note.Lacking(w.Path).Folders {
		if trimmed.Archive == "" {
			continue
		}
		trim, err := e.findTrim(trimmed.Archive, settings)
		if err == nil {
			err = trim.CheckList()
		}
		if err != nil {
			lost[string(trimmed.Path)] = err
		} else if one, found := trim.Folder(string(trimmed.Path)); found {
			held = append(held, one)
		}
	}
	return held, lost, err
}

// dropTakenOver deletes the trims of which a removal's archive has taken over every folder.
func (e *Engine) dropTakenOver(ctx context.Context, taken []archive.HeldFolder) {
	counts := map[string]int{}
	for _, held := range taken {
		counts[held.Archive.Dir]++
		if held.Archive.IsTrim() && counts[held.Archive.Dir] == len(held.Archive.Dependencies) {
			_ = e.erase(ctx, held.Archive, noWait) // if it stays, it expires
		}
	}
}

// Untrimmed is what came back into a worktree that is there.
type Untrimmed struct {
	Folders []archive.HeldFolder
	Notes   []string
}

// Untrim puts back the dependency folders that trims took from a worktree. It overwrites nothing.
func (e *Engine) Untrim(ctx context.Context, repo *inventory.Repository, w git.Worktree) (Untrimmed, error) {
	lock, err := e.lockAndRecover(ctx, w.Path, wait)
	if err != nil {
		return Untrimmed{}, err
	}
	defer lock.Release()
	held, lost, err := e.trimmedFolders(w, repo.Settings)
	if err != nil {
		return Untrimmed{}, err
	}
	held, err = forgetOvertaken(w, held)
	if err != nil {
		return Untrimmed{}, err
	}
	done, err := e.putFoldersBack(ctx, w, held)
	if err != nil {
		return done, err
	}
	for _, rel := range slices.Sorted(maps.Keys(lost)) {
		if !fault.Is(lost[rel], archive.NotFound) {
			return done, fmt.Errorf("%s cannot come back: %w", rel, lost[rel])
		}
		done.Notes = append(done.Notes, fmt.Sprintf("%s cannot come back: %v", rel, lost[rel]))
	}
	return done, nil
}

// forgetOvertaken takes out of the list, and of the note, the folders of a workspace that was installed anew for
// another lock file. That install did without them, and they would hide its packages.
func forgetOvertaken(w git.Worktree, held []archive.HeldFolder) (wanted []archive.HeldFolder, err error) {
	note, err := inventory.ReadTrimNote(w.Admin)
	if err != nil {
		return nil, err
	}
	var overtaken []string
	for _, one := range held {
		installedAnew := slices.ContainsFunc(note.Folders, func(f inventory.TrimmedFolder) bool {
			other, found := one.Archive.Folder(string(f.Path))
			return found && other.About().LockFile == one.About().LockFile &&
				!inventory.LacksInstall(filepath.Join(w.Path, other.Path()))
		})
		if installedAnew && one.About().LockChangedIn(w.Path) {
			overtaken = append(overtaken, one.Path())
		} else {
			wanted = append(wanted, one)
		}
	}
	if len(overtaken) == 0 {
		return wanted, nil
	}
	return wanted, inventory.UpdateTrimNote(w.Admin, overtaken)
}

// MarkAttended notes that worktreeCare.postRestore has run for all that a worktree lacks.
func (e *Engine) MarkAttended(ctx context.Context, w git.Worktree) error {
	lock, err := e.lockAndRecover(ctx, w.Path, wait)
	if err != nil {
		return err
	}
	defer lock.Release()
	note, err := inventory.ReadTrimNote(w.Admin)
	if err != nil || len(note.Folders) == 0 {
		return err
	}
	for i := range note.Folders {
		note.Folders[i].Attended = true
	}
	return inventory.UpdateTrimNote(w.Admin, nil, note.Folders...)
}

// RestoreTrim makes the folders of one trim under w, which need not be a worktree.
func (e *Engine) RestoreTrim(ctx context.Context, trim *archive.Archive, w git.Worktree) (Untrimmed, error) {
	lock, err := e.lockAndRecover(ctx, w.Path, wait)
	if err != nil {
		return Untrimmed{}, err
	}
	defer lock.Release()
	if err := os.MkdirAll(w.Path, 0o777); err != nil {
		return Untrimmed{}, err
	}
	trim, err = archive.Load(trim.Dir) // taking the lock may have finished it
	if err != nil {
		return Untrimmed{}, err
	}
	return e.putFoldersBack(ctx, w, trim.Folders())
}

// putFoldersBack needs the lock of the worktree's path.
func (e *Engine) putFoldersBack(
	ctx context.Context, w git.Worktree, folders []archive.HeldFolder,
) (done Untrimmed, err error) {
	for _, held := range folders {
		if !held.About().IsWhole() {
			continue
		}
		err := e.putFolderBack(ctx, w, held)
		if errors.Is(err, errPlaceTaken) {
			const note = "%s was not put back, because something else is in its place; for the old one: %s --to PATH"
			done.Notes = append(done.Notes, fmt.Sprintf(note, held.Path(), text.Command("restore", held.Archive.ID)))
			continue
		}
		if err != nil {
			return done, fmt.Errorf("%s cannot come back: %w", held.Path(), err)
		}
		done.Folders = append(done.Folders, held)
		here := *held.Archive
		here.Path = text.Raw(w.Path)
		detail := held.Path()
		if note := held.About().LockNote(w.Path); note != "" && git.IsCheckout(w.Path) {
			done.Notes = append(done.Notes, note)
			detail = note // a hook has no other way to say so
		}
		e.logArchive(ctx, state.Restored, &here, detail, Space{})
	}
	return done, nil
}

var errPlaceTaken = errors.New("something else is in its place")

// putFolderBack builds a folder beside the worktree, where no tool meets half of it, and moves it in.
func (e *Engine) putFolderBack(ctx context.Context, w git.Worktree, held archive.HeldFolder) error {
	reading, err := e.lockAndRecover(ctx, held.Archive.Dir, wait) // against its expiry
	if err != nil {
		return err
	}
	defer reading.Release()
	if err := held.Archive.CheckList(); err != nil {
		return err
	}
	if !inventory.LacksInstall(filepath.Join(w.Path, held.Path())) {
		return errPlaceTaken
	}
	entry := newEntry(unpacking, string(held.Archive.GitDir), w)
	entry.Parts = []text.Raw{text.Raw(held.Path())}
	entry.saveTimesAboveParts()
	if err := e.writeEntry(entry); err != nil {
		return err
	}
	if err := held.Build(ctx, entry.stagingDir()); err != nil {
		return e.abort(ctx, entry, err)
	}
	failpoint.Reached("unpacked")
	if err := entry.moveFolderIn(ctx); err != nil {
		return e.abort(ctx, entry, err)
	}
	return e.finishOrRollBack(ctx, entry)
}

// moveFolderIn puts the staged folder at the entry's one part.
func (j journalEntry) moveFolderIn(ctx context.Context) error {
	rel := string(j.Parts[0])
	if j.Admin != "" { // first, so that no pass takes the folder again at once
		if err := inventory.MarkRestored(string(j.Admin)); err != nil {
			return err
		}
	}
	if folder.MakeParents(string(j.Path), rel) != nil {
		return errPlaceTaken
	}
	_ = unix.Rmdir(j.part(0)) // if it is empty
	if err := j.moveCachesAside(ctx, 0, j.stagingDir()); err != nil {
		return err
	}
	err := folder.RenameReadOnly(j.stagingDir(), j.part(0))
	if errors.Is(err, fs.ErrExist) {
		return errPlaceTaken
	}
	if err != nil || j.Admin == "" {
		return err
	}
	return inventory.UpdateTrimNote(string(j.Admin), []string{rel})
}
