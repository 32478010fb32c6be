package reclaim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Destination is where an archive is restored to.
type Destination struct {
	Repo         *git.Repo // nil for a stray
	Path         string
	Dependencies archive.DependencyMode

	room folder.Room // what the worktree itself leaves
}

// Restored is a worktree that is back.
type Restored struct {
	Archive *archive.Archive
	Path    string
	archive.Outcome
}

// Restore brings a worktree back, and never overwrites anything. The archive stays until it expires.
func (e *Engine) Restore(ctx context.Context, a *archive.Archive, to Destination) (*Restored, error) {
	lock, err := e.lockAndRecover(ctx, to.Path, wait)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if to.Path == string(a.Path) {
		if newer := e.newerArchive(ctx, a); newer != nil {
			return nil, fault.Refused("overtaken", "%s was archived anew while this command ran", text.Tilde(to.Path)).
				Next("for its newest state: %s", text.Command("restore", newer.ID))
		}
	}
	return e.restoreLocked(ctx, a, to)
}

// newerArchive returns a later archive of the same worktree that this command may not have seen when it chose a.
func (e *Engine) newerArchive(ctx context.Context, a *archive.Archive) *archive.Archive {
	for _, other := range e.inspector.Catalog(ctx).Archives {
		if other.Path != a.Path || !other.Created.After(a.Created) {
			continue
		}
		// The manifest is the last entry that its folder gets.
		info, err := os.Stat(other.Dir)
		if err == nil && info.ModTime().After(e.started) && !info.ModTime().After(time.Now()) {
			return other
		}
	}
	return nil
}

// restoreLocked needs the lock of the destination's path.
func (e *Engine) restoreLocked(ctx context.Context, a *archive.Archive, to Destination) (*Restored, error) {
	if err := checkDestination(a, to.Path); err != nil {
		return nil, err
	}
	outer := e.restoreOuter(ctx, a, to)
	to.room = folder.Room{}
	if err := to.room.Take(to.Path, a.Size()); err != nil {
		return nil, noRoomFor(a, to.Path, err)
	}
	restored, err := e.buildFromArchive(ctx, a, to)
	if err != nil {
		return nil, err
	}
	if outer != "" {
		restored.Notes = append(restored.Notes, "it lay inside "+text.Tilde(outer)+", which is back too")
	}
	here := *restored.Archive
	here.Path = text.Raw(to.Path)
	if to.Repo != nil {
		here.Repository = text.Raw(to.Repo.Path)
	}
	e.logArchive(ctx, state.Restored, &here, string(here.Summary), Space{})
	return restored, e.finishRestore(ctx, restored, to)
}

func checkDestination(a *archive.Archive, path string) error {
	if !Vacant(path) {
		return Occupied(a, path)
	}
	if path == string(a.Path) {
		return a.CheckPlace()
	}
	return nil
}

func noRoomFor(a *archive.Archive, path string, cause error) error {
	return fault.Failed("disk-full", "there is no room for %s: %w", text.Tilde(path), cause).
		Next("make room, or restore it to another disk: %s --to PATH", text.Command("restore", a.ID))
}

// finishRestore brings the linked folders, which go only into a worktree that is in its place.
func (e *Engine) finishRestore(ctx context.Context, restored *Restored, to Destination) error {
	a := restored.Archive
	w := git.Worktree{Path: to.Path}
	if !a.IsStray() {
		w.Admin, _ = git.DirOf(to.Path) // the restore has just written it
	}
	restored.Notes = append(restored.Notes, archive.NotesOn(ctx, to.Path, restored.Dependencies)...)
	if to.Dependencies != archive.DependenciesNow && len(a.Dependencies) > 0 {
		return nil
	}
	linked := slices.DeleteFunc(a.Folders(), func(held archive.StoredDependency) bool { return !held.About().Linked })
	done, err := e.putFoldersBack(ctx, w, linked)
	restored.Notes = append(restored.Notes, done.Notes...)
	for _, held := range done.Folders {
		restored.Dependencies = append(restored.Dependencies, held.About())
	}
	if err == nil && to.Path == string(a.Path) && !a.IsStandIn() {
		e.markRestored(a, w)
	}
	return err
}

// markRestored only warns, since an archive with no mark lives longer.
func (e *Engine) markRestored(a *archive.Archive, w git.Worktree) {
	if err := a.MarkRestored(w.Admin); err != nil {
		e.warn(fmt.Errorf("archive %s still counts as not restored: %w", a.ID, err))
	}
}

// lockForReading keeps an archive from expiring and from shedding, and takes in what it has shed so far.
func (e *Engine) lockForReading(ctx context.Context, a *archive.Archive) (*state.Lock, error) {
	lock, err := e.lockAndRecover(ctx, a.Dir, wait)
	if err != nil {
		return nil, err
	}
	err = a.Reload()
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.Failed(archive.NotFound, "archive %s was deleted meanwhile", a.ID).
			Next("see what happened: %s", text.Command("log"))
	}
	if err != nil {
		lock.Release()
		return nil, err
	}
	return lock, nil
}

func (e *Engine) buildFromArchive(ctx context.Context, a *archive.Archive, to Destination) (*Restored, error) {
	reading, err := e.lockForReading(ctx, a)
	if err != nil {
		return nil, err
	}
	defer reading.Release()
	if !a.IsStray() {
		return e.buildWorktree(ctx, a, to)
	}
	outcome, err := e.buildStray(ctx, a, to.Path)
	return &Restored{Archive: a, Path: to.Path, Outcome: outcome}, err
}

func (e *Engine) buildWorktree(ctx context.Context, a *archive.Archive, to Destination) (*Restored, error) {
	if err := e.forgetWorktreeAt(ctx, to); err != nil {
		return nil, err
	}
	a, err := a.Restorable(ctx, to.Repo)
	if err != nil {
		return nil, err
	}
	restored := &Restored{Archive: a, Path: to.Path}
	const tries = 10
	for range tries {
		restored.Outcome, err = e.build(ctx, a, to)
		if !errors.Is(err, errAdminTaken) {
			break
		}
	}
	return restored, err
}

// Occupied is the refusal to restore over something.
func Occupied(a *archive.Archive, path string) error {
	return fault.Refused("occupied", "cannot restore to %s: something is there", text.Tilde(path)).
		Next("restore beside it: %s", RestoreBeside(a, path))
}

// RestoreBeside spells the command that restores an archive next to a path that is taken.
func RestoreBeside(a *archive.Archive, path string) string {
	return text.Command("restore", a.ID, "--to", path+"-restored")
}

// restoreOuter first brings back a worktree that a lay inside and that went after it, and returns
// its path. Otherwise the folders above a would stand in its way.
func (e *Engine) restoreOuter(ctx context.Context, a *archive.Archive, to Destination) string {
	parent := filepath.Dir(to.Path)
	if to.Path != string(a.Path) || !Vacant(parent) {
		return ""
	}
	outer := e.inspector.Catalog(ctx).ArchiveAround(parent)
	if outer == nil || outer.Created.Before(a.Created) || !Vacant(string(outer.Path)) {
		return ""
	}
	current := ""
	if to.Repo != nil {
		current = to.Repo.GitDir
	}
	if _, err := e.Reopen(ctx, outer, current, to.Dependencies); err != nil {
		e.warn(err)
		return ""
	}
	return string(outer.Path)
}

// Vacant reports whether nothing is at path but, at most, an empty folder.
func Vacant(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return errors.Is(err, fs.ErrNotExist)
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// forgetWorktreeAt archives and drops the admin folder of a worktree that was at the path and was
// deleted by hand. Otherwise it would keep its hold on the branch, and two would claim one path.
func (e *Engine) forgetWorktreeAt(ctx context.Context, to Destination) error {
	worktrees, err := to.Repo.Worktrees()
	if err != nil {
		return err
	}
	for _, w := range worktrees {
		if w.Path != to.Path {
			continue
		}
		if err := fileio.Remove(to.Path); err != nil { // at most an empty folder
			return err
		}
		missing, err := e.inspector.Inspect(ctx, to.Repo.GitDir, w, policy.ForRestore)
		if err != nil {
			return err
		}
		result := Result{Verdict: missing.Verdict}
		if missing.Verdict.Forgets() {
			result = e.remove(ctx, missing, alreadyLocked())
		}
		if result.Failure != nil {
			return result.Failure
		}
		if result.Verdict.Action != policy.Remove {
			return Refusal("restore to", to.Path, result.Verdict)
		}
	}
	return nil
}
