package reclaim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// phase tells the next command what to do with work that was cut short.
type phase string

const (
	archiving phase = "archive" // nothing is deleted yet: undo
	deleting  phase = "delete"  // the archive is verified and the folder checked: finish
	refilling phase = "refill"  // something new turned up while deleting: make the folder whole again
	returning phase = "return"  // it is whole again: put it back
	parking   phase = "park"    // build output is being moved aside: undo
	trimming  phase = "trim"    // the build output that was moved aside is checked: delete it
	restoring phase = "restore" // finish if the worktree is in place, else undo
	creating  phase = "create"  // keep a new worktree if it is whole, else undo
	erasing   phase = "erase"   // finish deleting an archive
)

// intent is a journal entry. It is written before the first change and deleted after the last,
// and the lock of its path is held all that time.
type intent struct {
	Phase   phase      `toml:"phase"`
	Token   string     `toml:"token"` // marks all that this piece of work makes
	Path    text.Raw   `toml:"path"`
	GitDir  text.Raw   `toml:"git_dir"`
	Admin   text.Raw   `toml:"admin"`
	Archive text.Raw   `toml:"archive"`
	Parts   []text.Raw `toml:"parts"`    // the folders of build output, relative to Path
	HadRefs bool       `toml:"had_refs"` // the repository of a restore had the archive's refs before
	// InPlace is a folder that is deleted where it stands, since overlayfs cannot rename one of a lower layer.
	InPlace bool `toml:"in_place,omitempty"`
	// Times are those of the folders in a worktree whose entries this work changes.
	Times []folder.SavedTime `toml:"time,omitempty"`
	// The record that goes or comes with the worktree, and the branch that is made for a new one.
	RecordID string   `toml:"record_id"`
	Record   text.Raw `toml:"record"`
	Branch   text.Raw `toml:"branch"`
}

var journalFormat = state.Format[intent]{Name: "journal entry", Version: 1}

func newIntent(p phase, gitDir string, w git.Worktree) intent {
	in := intent{Phase: p, Token: state.RandomHex(12), Path: text.Raw(w.Path), GitDir: text.Raw(gitDir), Admin: text.Raw(w.Admin)}
	parent := filepath.Dir(w.Path)
	if _, err := git.DirOf(git.CheckoutOf(parent)); err == nil { // it lies inside another linked worktree
		in.saveTime(parent, filepath.Base(w.Path))
	}
	return in
}

// saveTime sees to it that making or taking the named entries of dir is no sign of life there.
func (in *intent) saveTime(dir string, names ...string) {
	if saved, err := folder.SaveTime(dir, names...); err == nil {
		in.Times = append(in.Times, saved)
	}
}

func (in intent) mark() string { return folder.TempPrefix + in.Token }

// aside is where the worktree's folder is while it is being deleted or built.
func (in intent) aside() string {
	if in.InPlace {
		return string(in.Path)
	}
	return filepath.Join(filepath.Dir(string(in.Path)), in.mark())
}

// pathRetaken reports whether something new stands where the worktree was.
func (in intent) pathRetaken() bool { return !in.InPlace && fileio.Exists(string(in.Path)) }

// adminAside is the same for its admin folder, out of git's sight.
func (in intent) adminAside() string { return filepath.Join(string(in.GitDir), in.mark()) }

// scrap is where the admin folder is while it is not whole.
func (in intent) scrap() string { return in.adminAside() + "-scrap" }

func (in intent) lockReason() string { return inventory.OwnLock + " (" + in.Token + ")" }

func (in intent) worktree() git.Worktree {
	return git.Worktree{Path: string(in.Path), Admin: string(in.Admin)}
}

// ownsAdmin checks that the admin folder is still the one we locked: git gives freed names to new worktrees.
func (in intent) ownsAdmin() bool {
	reason, _ := in.worktree().LockReason()
	return reason == in.lockReason()
}

// lockAdmin keeps `git gc` and `git worktree prune` from the admin folder while the worktree is aside.
func (in intent) lockAdmin() error {
	// By rename, so that the lock is never there without the reason that marks it as ours.
	draft := filepath.Join(string(in.Admin), in.mark())
	if err := os.WriteFile(draft, []byte(in.lockReason()), 0o666); err != nil {
		return err
	}
	if err := fileio.Sync(draft); err != nil {
		return err
	}
	return folder.Rename(draft, filepath.Join(string(in.Admin), git.LockFile))
}

func (in intent) unlockAdmin() error {
	if err := fileio.Remove(filepath.Join(string(in.Admin), in.mark())); err != nil || !in.ownsAdmin() {
		return err
	}
	return fileio.Remove(filepath.Join(string(in.Admin), git.LockFile))
}

// hideAdmin takes our admin folder out of git's sight, all at once. One in a lower layer of overlayfs stays.
func (in intent) hideAdmin() error {
	if !in.ownsAdmin() {
		return nil
	}
	if err := folder.Rename(string(in.Admin), in.adminAside()); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	return nil
}

// adminNow returns where our admin folder is after hideAdmin, or "" if it is gone.
func (in intent) adminNow() string {
	switch {
	case fileio.Exists(in.adminAside()):
		return in.adminAside()
	case in.ownsAdmin():
		return string(in.Admin)
	}
	return ""
}

// showAdmin puts the admin folder that is aside, if there is one, in its place.
func (in intent) showAdmin() error {
	if !fileio.Exists(in.adminAside()) {
		return nil
	}
	if err := dropGitLocks(in.adminAside()); err != nil {
		return err
	}
	// `git worktree prune` deletes an empty worktrees folder.
	if err := os.MkdirAll(filepath.Dir(string(in.Admin)), 0o777); err != nil {
		return err
	}
	return folder.Rename(in.adminAside(), string(in.Admin))
}

// dropGitLocks deletes the lock files in an admin folder that is aside. A git that took one just
// before the folder moved could not delete it again, and every later git would fail on it.
func dropGitLocks(admin string) error {
	return filepath.WalkDir(admin, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".lock") {
			return os.Remove(path)
		}
		return nil // what cannot be read, git cannot have locked
	})
}

// dropAdmin deletes our admin folder.
func (in intent) dropAdmin(ctx context.Context) error {
	if err := in.hideAdmin(); err != nil {
		return err
	}
	if in.ownsAdmin() { // it could not be moved; without this file, git passes over it
		if err := fileio.Remove(filepath.Join(string(in.Admin), "gitdir")); err != nil {
			return err
		}
		return folder.Discard(ctx, string(in.Admin))
	}
	if fileio.Exists(in.adminAside()) {
		if err := folder.Rename(in.adminAside(), in.scrap()); err != nil {
			return err
		}
	}
	return folder.Discard(ctx, in.scrap())
}

func (e *Engine) journalDir() string { return filepath.Join(e.Dirs.State, "journal") }

func (e *Engine) journalFile(path string) string {
	return filepath.Join(e.journalDir(), state.Key(path)+".toml")
}

// note writes a journal entry, but never over that of other work, which is all that knows where its folders are.
func (e *Engine) note(in intent) error {
	if err := state.RefuseRoot(string(in.GitDir)); err != nil {
		return err
	}
	file := e.journalFile(string(in.Path))
	if other, err := journalFormat.Read(file); fileio.Exists(file) && (err != nil || other.Token != in.Token) {
		return fmt.Errorf("earlier work on %s is not settled", in.Path)
	}
	return journalFormat.Write(file, in)
}

// settle brings the work to its end or back to its start, and strikes it from the journal.
// It is not interrupted by Ctrl-C.
func (e *Engine) settle(ctx context.Context, in intent) (err error) {
	ctx = context.WithoutCancel(ctx)
	switch in.Phase {
	case archiving:
		err = e.undoRemoval(ctx, in)
	case deleting:
		err = e.resumeDeletion(ctx, in)
	case refilling:
		err = e.refill(ctx, in)
	case returning:
		err = e.putBack(in)
	case parking:
		err = unpark(in)
	case trimming:
		err = emptyTrash(ctx, in)
	case restoring:
		err = e.settleRestore(ctx, in)
	case creating:
		err = settleCreation(ctx, in)
	case erasing:
		err = erase(ctx, in)
	default:
		err = fmt.Errorf("the journal entry %s has the unknown phase %q", e.journalFile(string(in.Path)), in.Phase)
	}
	if err != nil {
		return err
	}
	return e.strike(in)
}

func (e *Engine) strike(in intent) error {
	file := e.journalFile(string(in.Path))
	if other, err := journalFormat.Read(file); err == nil && other.Token != in.Token {
		return nil
	}
	if err := in.settleRecord(); err != nil {
		return err
	}
	in.putTimesBack()
	if err := fileio.Remove(file); err != nil || in.Phase != archiving {
		return err
	}
	// If this entry came back after a power cut, an archive that was reported as written would be erased.
	return fileio.Sync(e.journalDir())
}

// hold takes the lock of a path, and settles what an earlier holder left undone. Without
// wait, it returns state.ErrBusy rather than wait for a live holder.
func (e *Engine) hold(ctx context.Context, path string, wait bool) (lock *state.Lock, err error) {
	if wait {
		lock, err = e.Dirs.Lock(ctx, state.Key(path))
	} else {
		lock, err = e.Dirs.TryLock(state.Key(path))
	}
	if err != nil {
		return nil, err
	}
	if err := e.resume(ctx, path); err != nil {
		lock.Release()
		return nil, err
	}
	return lock, nil
}

// resume settles the journal's entry for a path, if it has one. It needs the lock of that path.
func (e *Engine) resume(ctx context.Context, path string) error {
	in, err := journalFormat.Read(e.journalFile(path))
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil
	case err == nil && (len(in.Token) != 12 || strings.Trim(in.Token, "0123456789abcdef") != ""):
		err = fmt.Errorf("the journal entry %s is damaged", e.journalFile(path))
	case err == nil:
		if err = in.keepCheckout(); err == nil {
			err = e.settle(ctx, in)
		}
	}
	if err != nil {
		return fmt.Errorf("interrupted work on %s cannot be settled: %w", path, err)
	}
	return nil
}

// Unsettled returns the paths that have an entry in the journal, whether its work is running or was killed.
func (e *Engine) Unsettled() (paths []string) {
	files, err := fileio.List(e.journalDir(), ".toml")
	for _, file := range files {
		if in, readErr := journalFormat.Read(file); readErr == nil {
			paths = append(paths, string(in.Path))
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = readErr
		}
	}
	if err != nil {
		e.Warn(err)
	}
	return paths
}

// Recover finishes or undoes whatever killed commands left, and clears away their leavings.
func (e *Engine) Recover(ctx context.Context) {
	for _, path := range e.Unsettled() {
		lock, err := e.hold(ctx, path, false)
		if lock.Release(); err != nil && !errors.Is(err, state.ErrBusy) {
			e.Warn(err)
		}
	}
	e.Dirs.Sweep()
	e.Dirs.SweepSightings()
	if inuse.Hidden(e.Dirs) == nil { // or every other command would look dead
		folder.SweepTemp(ctx)
	}
}

func (in intent) putTimesBack() {
	for _, saved := range in.Times {
		saved.PutBack()
	}
}
