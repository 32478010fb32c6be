package reclaim

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/inuse"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

func (e *Engine) leases() inuse.Leases { return inuse.Leases{Dirs: e.Dirs} }

// Renew takes a lease, or extends the one with its id and folder.
func (e *Engine) Renew(l inuse.Lease) error {
	if old, err := e.leases().Get(l); err == nil && l.PID == 0 && old.Open() {
		l.PID, l.Start = old.PID, old.Start
	}
	l.LastEvent = time.Now().UTC()
	return e.leases().Put(l)
}

// Enter takes a lease, and then sees to it that the worktree of its folder is there, from the
// archive a if that is not nil. A removal notes its intent before it last reads the leases, so
// either it sees this lease or we see its intent and wait for its end.
func (e *Engine) Enter(ctx context.Context, l inuse.Lease, a *archive.Archive) (*Restored, error) {
	if err := e.Renew(l); err != nil {
		return nil, err
	}
	dir := string(l.Dir)
	for _, path := range e.Unsettled() {
		if text.Within(dir, path) {
			lock, err := e.hold(ctx, path, true)
			if lock.Release(); err != nil {
				return nil, err
			}
		}
	}
	if !Vacant(dir) {
		return nil, nil
	}
	if a == nil {
		global, _ := config.Global(ctx) // the archives that matter are in remembered folders too
		if a = Holding(e.Catalog(global), dir); a == nil {
			return nil, nil
		}
	}
	return e.reopen(ctx, a)
}

// Holding returns the newest archive of the innermost worktree that dir was in, or nil.
func Holding(catalog archive.Catalog, dir string) (found *archive.Archive) {
	for _, a := range catalog.Archives {
		if text.Within(dir, string(a.Path)) && (found == nil || len(a.Path) > len(found.Path)) {
			found = a
		}
	}
	return found
}

func (e *Engine) reopen(ctx context.Context, a *archive.Archive) (*Restored, error) {
	path := string(a.Path)
	lock, err := e.hold(ctx, path, true)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if state.Exists(path + "/.git") { // whoever had the lock before us restored it
		return nil, nil
	}
	repo, err := RepositoryFor(ctx, a, "", "")
	if err != nil {
		return nil, err
	}
	// A tool may have made the folder that it was about to enter.
	if made, err := folder.Walk(ctx, path); err == nil && made.IsDir() {
		onlyFolders := true
		if made.Each(func(n *folder.Node) { onlyFolders = onlyFolders && n.IsDir() }); onlyFolders {
			for i := range made.Children {
				_ = folder.Delete(filepath.Join(path, made.Children[i].Name), &made.Children[i]) // if it stays, the restore says so
			}
		}
	}
	restored, err := e.restoreHeld(ctx, a, Destination{Repo: repo, Path: path})
	return &restored, err
}

// Leave ends a session's leases in the checkout that l's folder is in. With everywhere, or if it
// has none there, it ends them all.
func (e *Engine) Leave(ctx context.Context, l inuse.Lease, everywhere bool) error {
	leases, err := e.leases().List()
	leases = slices.DeleteFunc(leases, func(other inuse.Lease) bool { return other.ID != l.ID })
	elsewhere := func(other inuse.Lease) bool { return CheckoutOf(string(other.Dir)) != CheckoutOf(string(l.Dir)) }
	if here := slices.DeleteFunc(slices.Clone(leases), elsewhere); len(here) > 0 && !everywhere {
		leases = here
	}
	for _, lease := range leases {
		if !lease.Ended {
			lease.LastEvent = time.Now().UTC()
		}
		if !lease.Ended || lease.Scratch != "" {
			err = errors.Join(err, e.end(ctx, lease))
		}
	}
	return err
}

// CheckoutOf returns the nearest folder at or above dir that has a .git, or else dir.
func CheckoutOf(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if state.Exists(top + "/.git") {
			return top
		}
	}
	return dir
}

func (e *Engine) end(ctx context.Context, l inuse.Lease) error {
	if scratch := string(l.Scratch); filepath.Dir(scratch) == e.scratchDir() {
		if err := folder.Discard(ctx, scratch); err != nil {
			return err
		}
	}
	l.Ended, l.Scratch = true, ""
	return e.leases().Put(l)
}

func (e *Engine) scratchDir() string { return filepath.Join(e.Dirs.State, "scratch") }

// ReleaseLeases ends every lease in a worktree. That is no sign of life, and a command that is
// still running keeps its scratch folder.
func (e *Engine) ReleaseLeases(path string) error {
	leases, err := e.leases().List()
	for _, l := range leases {
		if !l.Ended && text.Within(string(l.Dir), path) {
			l.Ended = true
			err = errors.Join(err, e.leases().Put(l))
		}
	}
	return err
}

// sweepLeases sees to what dead holders left, and keeps of the closed leases only the newest for each folder that is there.
func (e *Engine) sweepLeases(ctx context.Context) {
	leases, _ := e.leases().List() // the pass reports one that cannot be read
	slices.SortFunc(leases, func(a, b inuse.Lease) int { return b.LastEvent.Compare(a.LastEvent) })
	dated := map[text.Raw]bool{}
	for _, l := range leases {
		holder := l
		if holder.Ended = false; l.Open() || (l.Scratch != "" && holder.Open()) {
			continue
		}
		var err error
		if l.Scratch != "" {
			err = e.end(ctx, l)
		}
		// The delay leaves alone a lease that its session is taking again just now.
		if needless := dated[l.Dir] || !state.Exists(string(l.Dir)); err == nil && needless && time.Since(l.LastEvent) > inuse.LeaseTerm {
			err = e.leases().Delete(l)
		}
		if dated[l.Dir] = true; err != nil {
			e.Warn(err)
		}
	}
}

// Occupy takes a lease, with a scratch folder, for a command that is to run in a managed worktree.
// An exclusive one is refused while another's holder lives.
func (e *Engine) Occupy(ctx context.Context, l inuse.Lease) (inuse.Lease, error) {
	lock, err := e.Dirs.Lock(ctx, "leases")
	if err != nil {
		return l, err
	}
	defer lock.Release()
	if e.sweepLeases(ctx); l.Exclusive {
		if err := e.RefuseSecondWriter(string(l.Dir)); err != nil {
			return l, err
		}
	}
	// The lease first: a folder that no lease names would never be swept.
	l.Scratch = text.Raw(filepath.Join(e.scratchDir(), state.RandomHex(16)))
	if err := e.Renew(l); err != nil {
		return l, err
	}
	return l, state.MakeDir(string(l.Scratch))
}

// ScratchVariable names a command's scratch folder to it.
const ScratchVariable = "WORKTREE_CARE_SCRATCH"

// RefuseSecondWriter returns an error if a command other than the one we run under holds the worktree exclusively.
func (e *Engine) RefuseSecondWriter(path string) error {
	leases, err := e.leases().List()
	for _, l := range leases {
		if l.Exclusive && string(l.Dir) == path && l.Open() && string(l.Scratch) != os.Getenv(ScratchVariable) {
			return fault.Refused("leased", "%s is held by another command (pid %d)", text.Tilde(path), l.PID).
				Next("wait for it to end, or make another worktree: %s", text.Command("new"))
		}
	}
	return err
}
