package reclaim

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"worktree-care/internal/archive"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory/known"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// putFoldersBack needs the lock of the worktree's path. A folder that cannot come back does not keep the others away.
func (e *Engine) putFoldersBack(
	ctx context.Context, w git.Worktree, folders []archive.StoredDependency,
) (Untrimmed, error) {
	var done Untrimmed
	var problems []error
	room := folder.Room{}
	for _, a := range archivesOf(folders) {
		own := slices.DeleteFunc(slices.Clone(folders), func(held archive.StoredDependency) bool {
			return held.Archive != a || !held.About().IsWhole()
		})
		if len(own) > 0 {
			problems = append(problems, e.putBackFrom(ctx, w, own, room, &done))
		}
	}
	return done, errors.Join(problems...)
}

// archivesOf returns those that the folders are in, each once.
func archivesOf(folders []archive.StoredDependency) []*archive.Archive {
	var archives []*archive.Archive
	for _, held := range folders {
		if !slices.Contains(archives, held.Archive) {
			archives = append(archives, held.Archive)
		}
	}
	return archives
}

// putBackFrom is one transaction, for folders of one archive. It adds to done.
func (e *Engine) putBackFrom(
	ctx context.Context, w git.Worktree, folders []archive.StoredDependency, room folder.Room, done *Untrimmed,
) error {
	a := folders[0].Archive
	reading, err := e.lockForReading(ctx, a)
	if err != nil {
		return cannotComeBack(folders[0].Path(), err)
	}
	defer reading.Release()
	if err := a.CheckList(); err != nil {
		return cannotComeBack(folders[0].Path(), err)
	}
	r := &returningFolders{done: done, room: room}
	var paths []string
	for _, held := range folders {
		if r.settle(held, checkReturn(w.Path, held, room)) {
			r.folders = append(r.folders, held)
			paths = append(paths, held.Path())
		}
	}
	if len(paths) == 0 {
		return r.failure
	}
	r.work, err = e.beginUnpacking(string(a.GitDir), w, paths)
	if err != nil {
		return cannotComeBack(paths[0], err)
	}
	before := len(done.Folders)
	err = r.work.end(ctx, r.run(ctx))
	done.Notes = append(done.Notes, e.logPutBack(ctx, w, done.Folders[before:])...)
	return errors.Join(r.failure, err)
}

func cannotComeBack(rel string, err error) error {
	return fmt.Errorf("%s cannot come back: %w", rel, err)
}

// checkReturn says why a folder cannot go into the worktree at path, or else takes its room.
func checkReturn(path string, held archive.StoredDependency, room folder.Room) error {
	switch {
	case !held.About().IsWhole():
		return fmt.Errorf("archive %s no longer has it", held.Archive.ID)
	case !known.LacksInstall(filepath.Join(path, held.Path())):
		return errPlaceTaken
	case movesBack(path, held):
		return held.CheckLinked()
	}
	return room.Take(path, held.About().Size())
}

// movesBack reports whether a rename is likely to bring the folder into the worktree at path, which takes no room.
func movesBack(path string, held archive.StoredDependency) bool {
	return held.About().Linked && path == string(held.Archive.Path) && folder.OnOneDevice(path, held.LinkedDir())
}

// logPutBack returns the notes on the folders, which are all of one archive.
func (e *Engine) logPutBack(ctx context.Context, w git.Worktree, folders []archive.StoredDependency) (notes []string) {
	if len(folders) == 0 {
		return nil
	}
	var back []archive.Dependency
	var paths []string
	for _, held := range folders {
		back = append(back, held.About())
		paths = append(paths, held.Path())
	}
	if git.IsCheckout(w.Path) {
		notes = archive.NotesOn(ctx, w.Path, back)
	}
	detail := text.SomeOf(paths, 3)
	if len(notes) > 0 {
		detail = strings.Join(notes[:min(len(notes), 3)], "; ") // a hook has no other way to say so
	}
	here := *folders[0].Archive
	here.Path = text.Raw(w.Path)
	e.logArchive(ctx, state.Restored, &here, detail, Space{})
	return notes
}

// returningFolders are those of one archive, on their way into a worktree.
type returningFolders struct {
	folders []archive.StoredDependency // in the order of the work's parts
	work    *unpackingWork
	room    folder.Room
	done    *Untrimmed
	failure error // the first
}

// settle notes why a folder stays away, and reports whether it may go on.
func (r *returningFolders) settle(held archive.StoredDependency, err error) bool {
	noRoom, lacksRoom := errors.AsType[folder.NoRoomError](err)
	switch {
	case err == nil:
		return true
	case lacksRoom:
		r.done.TooLarge = append(r.done.TooLarge, TooLarge{Path: held.Path(), Cause: noRoom})
	case errors.Is(err, errPlaceTaken):
		const note = "%s was not put back, because something else is in its place; for the old one: %s --to PATH"
		r.done.Notes = append(r.done.Notes, fmt.Sprintf(note, held.Path(), text.Command("restore", held.Archive.ID)))
	case r.failure == nil:
		r.failure = cannotComeBack(held.Path(), err)
	}
	return false
}

func (r *returningFolders) run(ctx context.Context) error {
	if admin := string(r.work.entry.Admin); admin != "" { // first, so that no pass takes the folders again at once
		if err := trimnote.MarkRestored(admin); err != nil {
			return err
		}
	}
	toBuild, err := r.moveLinkedBack(ctx)
	if err != nil {
		return err
	}
	var staged []int
	for _, i := range toBuild {
		held := r.folders[i]
		if r.settle(held, r.work.stage(i, func(dir string) error { return held.Build(ctx, dir) })) {
			staged = append(staged, i)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if err := r.work.syncStaged(); err != nil {
		return err
	}
	for _, i := range staged {
		r.arrive(i, r.work.moveIn(ctx, i, r.work.stagedDir(i)))
	}
	return nil
}

func (r *returningFolders) arrive(i int, err error) {
	if r.settle(r.folders[i], err) {
		r.done.Folders = append(r.done.Folders, r.folders[i])
	}
}

// moveLinkedBack returns the folders that no rename brings.
func (r *returningFolders) moveLinkedBack(ctx context.Context) (toBuild []int, err error) {
	path := string(r.work.entry.Path)
	var toMove, inArchive []int
	for i, held := range r.folders {
		if movesBack(path, held) {
			toMove = append(toMove, i)
			inArchive = append(inArchive, held.Index())
		} else {
			toBuild = append(toBuild, i)
		}
	}
	if err := archive.NoteReturned(r.folders[0].Archive.Dir, inArchive); err != nil {
		return nil, err
	}
	for _, i := range toMove {
		failpoint.Reached("move back")
		held := r.folders[i]
		err := r.work.moveIn(ctx, i, held.LinkedDir())
		if !errors.Is(err, unix.EXDEV) {
			r.arrive(i, err)
		} else if r.settle(held, r.room.Take(path, held.About().Size())) {
			toBuild = append(toBuild, i)
		}
	}
	return toBuild, nil
}
