package reclaim

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/donor"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// Untrimmed is what came back into a worktree that is there.
type Untrimmed struct {
	Folders  []archive.StoredDependency
	Notes    []string
	TooLarge []TooLarge
}

// TooLarge is a dependency folder that stays in the store, since its disk lacks the room.
type TooLarge struct {
	Path  string
	Cause folder.NoRoomError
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
	held, overtaken, err := sortOutOvertaken(w, held)
	if err == nil && len(overtaken) > 0 {
		err = trimnote.Update(w.Admin, overtaken)
	}
	if err != nil {
		return Untrimmed{}, err
	}
	done, err := e.putFoldersBack(ctx, w, held)
	if err != nil {
		return done, err
	}
	for _, a := range archivesOf(done.Folders) {
		if a.IsTrim() || w.Path == string(a.Path) {
			e.markRestored(a, w)
		}
	}
	err = done.addLost(lost)
	return done, err
}

// addLost notes the folders whose archive is gone, and returns the error of any other.
func (u *Untrimmed) addLost(lost map[string]error) error {
	for _, rel := range slices.Sorted(maps.Keys(lost)) {
		if !fault.Is(lost[rel], archive.NotFound) {
			return cannotComeBack(rel, lost[rel])
		}
		u.Notes = append(u.Notes, cannotComeBack(rel, lost[rel]).Error())
	}
	return nil
}

// sortOutOvertaken takes out of the list the folders of a workspace that was installed anew for
// another lock file. That install did without them, and they would hide its packages.
func sortOutOvertaken(
	w git.Worktree, held []archive.StoredDependency,
) (wanted []archive.StoredDependency, overtaken []string, err error) {
	note, err := trimnote.Read(w.Admin)
	if err != nil {
		return nil, nil, err
	}
	installed := map[*archive.Archive]map[text.Raw]bool{}
	for _, a := range archivesOf(held) {
		installed[a] = lockFilesInstalledAnew(w.Path, a, note)
	}
	locks := donor.LockFiles{Path: w.Path}
	for _, one := range held {
		if installed[one.Archive][one.About().LockFile] && locks.Changed(one.About().InstalledFor) {
			overtaken = append(overtaken, one.Path())
		} else {
			wanted = append(wanted, one)
		}
	}
	return wanted, overtaken, nil
}

// lockFilesInstalledAnew returns those of the archive's folders that the note names, and the worktree at path
// has again.
func lockFilesInstalledAnew(path string, a *archive.Archive, note trimnote.Note) map[text.Raw]bool {
	lockFiles := map[text.Raw]bool{}
	folders := a.FoldersByPath()
	for _, f := range note.Folders {
		if held, found := folders[string(f.Path)]; found && !known.LacksInstall(filepath.Join(path, held.Path())) {
			lockFiles[held.About().LockFile] = true
		}
	}
	return lockFiles
}

// MarkPostRestoreDone notes that worktreeCare.postRestore has run for all that a worktree lacks.
func (e *Engine) MarkPostRestoreDone(ctx context.Context, w git.Worktree) error {
	lock, err := e.lockAndRecover(ctx, w.Path, wait)
	if err != nil {
		return err
	}
	defer lock.Release()
	note, err := trimnote.Read(w.Admin)
	if err != nil || len(note.Folders) == 0 {
		return err
	}
	for i := range note.Folders {
		note.Folders[i].PostRestoreDone = true
	}
	return trimnote.Update(w.Admin, nil, note.Folders...)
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
	isOwn := w.Admin == git.AdminDirPath(string(trim.GitDir), string(trim.AdminName))
	done, err := e.putFoldersBack(ctx, w, trim.Folders())
	if err == nil && isOwn && len(done.Folders) == len(trim.Dependencies) {
		e.markRestored(trim, w)
	}
	return done, err
}
