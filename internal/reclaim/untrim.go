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
	"strings"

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
			trim, err := archive.Load(dir)
			if err != nil {
				return nil, err
			}
			return trim, trim.CheckList()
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
	trims := map[string]*archive.Archive{}
	problems := map[string]error{}
	for _, trimmed := range note.Lacking(w.Path).Folders {
		id := trimmed.Archive
		if id == "" {
			continue
		}
		if _, tried := trims[id]; !tried {
			trims[id], problems[id] = e.findTrim(id, settings)
		}
		if problems[id] != nil {
			lost[string(trimmed.Path)] = problems[id]
		} else if one, found := trims[id].Folder(string(trimmed.Path)); found {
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

// archives returns those that the folders came from, each once.
func (u Untrimmed) archives() []*archive.Archive {
	var archives []*archive.Archive
	for _, held := range u.Folders {
		if !slices.Contains(archives, held.Archive) {
			archives = append(archives, held.Archive)
		}
	}
	return archives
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
	for _, a := range done.archives() {
		if a.IsTrim() || w.Path == string(a.Path) {
			e.markRestored(a, w)
		}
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
	isOwn := w.Admin == git.AdminDirPath(string(trim.GitDir), string(trim.AdminName))
	done, err := e.putFoldersBack(ctx, w, trim.Folders())
	if err == nil && isOwn && len(done.Folders) == len(trim.Dependencies) {
		e.markRestored(trim, w)
	}
	return done, err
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
		if notes := held.About().Notes(ctx, w.Path); len(notes) > 0 && git.IsCheckout(w.Path) {
			done.Notes = append(done.Notes, notes...)
			detail = strings.Join(notes, "; ") // a hook has no other way to say so
		}
		e.logArchive(ctx, state.Restored, &here, detail, Space{})
	}
	return done, nil
}

var errPlaceTaken = errors.New("something else is in its place")

// putFolderBack builds a folder beside the worktree, where no tool meets half of it, and moves it in.
func (e *Engine) putFolderBack(ctx context.Context, w git.Worktree, held archive.HeldFolder) error {
	reading, err := e.lockForReading(ctx, held.Archive)
	if err != nil {
		return err
	}
	defer reading.Release()
	if err := held.Archive.CheckList(); err != nil {
		return err
	}
	if !held.About().IsWhole() {
		return fmt.Errorf("archive %s no longer has it", held.Archive.ID)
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
	if err := entry.moveOrBuild(ctx, held); err != nil {
		return e.abort(ctx, entry, err)
	}
	return e.finishOrRollBack(ctx, entry)
}

// moveOrBuild moves a linked folder back to its own path, if a rename gets it there. Any other it builds.
func (j journalEntry) moveOrBuild(ctx context.Context, held archive.HeldFolder) error {
	if held.About().Linked && j.Path == held.Archive.Path {
		if err := held.CheckLinked(); err != nil {
			return err
		}
		if err := held.NoteReturned(); err != nil {
			return err
		}
		failpoint.Reached("move back")
		if err := j.moveFolderIn(ctx, held.LinkedDir()); !errors.Is(err, unix.EXDEV) {
			return err
		}
	}
	if err := held.Build(ctx, j.stagingDir()); err != nil {
		return err
	}
	failpoint.Reached("unpacked")
	return j.moveFolderIn(ctx, j.stagingDir())
}

// moveFolderIn puts the folder from at the entry's one part.
func (j journalEntry) moveFolderIn(ctx context.Context, from string) error {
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
	if err := j.moveCachesAside(ctx, 0, from); err != nil {
		return err
	}
	err := folder.RenameReadOnly(from, j.part(0))
	if errors.Is(err, fs.ErrExist) {
		return errPlaceTaken
	}
	if err != nil || j.Admin == "" {
		return err
	}
	return inventory.UpdateTrimNote(string(j.Admin), []string{rel})
}
