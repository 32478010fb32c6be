package archive

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// The times of these empty files tell what has happened to an archive since it was written.
const (
	releasedName = "released" // when a trim was first seen to be needed no more
	awaitedName  = "awaited"  // is there while a worktree that was restored without a folder was last seen to lack it
	restoredName = "restored" // when it last came back whole to its own path
)

func (a *Archive) timeOf(name string) time.Time {
	info, err := os.Stat(a.file(name))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Released returns since when no worktree has needed the trim, as far as MarkNeeded was told. It may be zero.
func (a *Archive) Released() time.Time { return a.timeOf(releasedName) }

// WasNeeded reports whether a worktree lacked one of the archive's folders, as far as MarkNeeded was last told.
func (a *Archive) WasNeeded() bool {
	if a.IsTrim() {
		return a.Released().IsZero()
	}
	return !a.timeOf(awaitedName).IsZero()
}

// MarkNeeded keeps that for when the repository cannot be asked. It starts or stops the time that a trim has left.
func (a *Archive) MarkNeeded(needed bool) error {
	switch {
	case needed == a.WasNeeded():
		return nil
	case a.IsTrim() && needed:
		return fileio.Remove(a.file(releasedName))
	case a.IsTrim():
		return os.WriteFile(a.file(releasedName), nil, 0o600)
	case needed:
		return os.WriteFile(a.file(awaitedName), nil, 0o600)
	}
	return fileio.Remove(a.file(awaitedName))
}

// IsRepositoryAway reports whether the disk of the archive's repository is not mounted.
func (a *Archive) IsRepositoryAway() bool { return folder.IsAway(string(a.GitDir), string(a.GitMount)) }

// CheckPlace returns an error while the disk of the archive's worktree is not mounted, since that would hide a restore.
func (a *Archive) CheckPlace() error {
	below, isBelow := strings.CutPrefix(string(a.Path), string(a.Mount)+"/")
	top, _, _ := strings.Cut(below, "/") // which is there if the files have only moved to another disk
	if !isBelow || !folder.IsAway(filepath.Join(string(a.Mount), top), string(a.Mount)) {
		return nil
	}
	return fault.Refused(OutOfReach, "cannot restore to %s: nothing is mounted at %s", a.Path, a.Mount).
		Next("mount that disk, or restore it elsewhere: %s --to PATH", text.Command("restore", a.ID))
}

// Restored returns when the archive last came back whole to its own path, or the zero time.
func (a *Archive) Restored() time.Time { return a.timeOf(restoredName) }

// MarkRestored is for an archive that has just been restored into its own worktree, whose admin folder is "" for
// a stray. It does nothing while a folder has still to come back, or if one never can.
func (a *Archive) MarkRestored(admin string) error {
	hasLeftOutEdit := func(d Dependency) bool { return d.Installer != "" && d.OnlyCopy != "" }
	if slices.ContainsFunc(a.Dependencies, hasLeftOutEdit) {
		return nil
	}
	if admin != "" {
		note, err := trimnote.Read(admin)
		if err != nil || note.Names(a.ID) {
			return err
		}
		if err := trimnote.AddRestoredFrom(admin, a.ID); err != nil {
			return err
		}
	}
	if err := fileio.Remove(a.file(awaitedName)); err != nil {
		return err
	}
	return os.WriteFile(a.file(restoredName), nil, 0o600)
}

// Users is what the worktrees of one repository have to do with its archives. The sets hold ids.
type Users struct {
	named, lacked, back map[string]bool
	unreadable          map[string]bool // the names of the admin folders whose note cannot be read
}

// UsersIn reads the notes of a repository's worktrees.
func UsersIn(gitDir string) Users {
	u := Users{named: map[string]bool{}, lacked: map[string]bool{}, back: map[string]bool{}, unreadable: map[string]bool{}}
	for _, admin := range git.AdminFolders(gitDir) {
		path, _ := git.WorktreeOf(admin) // a worktree that cannot be found lacks all
		note, err := trimnote.Read(admin)
		u.unreadable[filepath.Base(admin)] = err != nil
		for _, f := range note.Folders {
			u.named[f.Archive] = true
		}
		for _, f := range note.Lacking(path).Folders {
			u.lacked[f.Archive] = true
		}
		for _, id := range trimnote.RestoredFrom(admin) {
			if linked, _ := git.DirOf(path); linked == admin {
				u.back[id] = true
			}
		}
	}
	return u
}

// Need reports whether a worktree lacks a folder that the archive has for it, or may.
func (u Users) Need(a *Archive) bool {
	inDoubt := len(a.Dependencies) > 0 && u.unreadable[string(a.AdminName)]
	return inDoubt || u.lacked[a.ID] || (a.Partial && u.named[a.ID])
}

// Have reports whether a worktree that the archive was restored into is still there.
func (u Users) Have(a *Archive) bool {
	if a.IsStray() {
		entries, _ := os.ReadDir(string(a.Path))
		return len(entries) > 0
	}
	return u.back[a.ID]
}

// IsNeeded is Users.Need for one archive.
func (a *Archive) IsNeeded() bool { return UsersIn(string(a.GitDir)).Need(a) }

// Succeeds reports whether the archive was made of the worktree that an earlier one was restored into.
func (a *Archive) Succeeds(earlier *Archive) bool {
	if a.IsStray() {
		return earlier.IsStray() && a.Path == earlier.Path && a.Created.After(earlier.Restored())
	}
	return !a.FolderMissing && slices.Contains(a.RestoredFrom, earlier.ID)
}
