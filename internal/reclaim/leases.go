package reclaim

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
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

// Leave ends a session's leases: everywhere, or in the checkout that l's folder is in.
func (e *Engine) Leave(ctx context.Context, l inuse.Lease, everywhere bool) error {
	leases, err := e.leases().List()
	for _, lease := range leases {
		if lease.ID != l.ID || (!everywhere && !text.SamePath(git.CheckoutOf(string(lease.Dir)), git.CheckoutOf(string(l.Dir)))) {
			continue
		}
		if !lease.Ended {
			lease.LastEvent = time.Now().UTC()
		}
		if !lease.Ended || lease.Scratch != "" {
			err = errors.Join(err, e.end(ctx, lease))
		}
	}
	return err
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

// ReleaseLeases ends the leases in a worktree that are the caller's own or have no live process. That is
// no sign of life, and a command that is still running keeps its scratch folder.
func (e *Engine) ReleaseLeases(path string) error {
	hidden := inuse.Hidden(e.Dirs) != nil
	leases, err := e.leases().List()
	for _, l := range leases {
		if l.Ended || !text.Reaches(string(l.Dir), path) || l.HeldByAnother() || (hidden && l.PID != 0) {
			continue
		}
		l.Ended = true
		err = errors.Join(err, e.leases().Put(l))
	}
	return err
}

// sweepLeases sees to what dead holders left, and keeps of the closed leases only the newest for each folder that is there.
func (e *Engine) sweepLeases(ctx context.Context) {
	if inuse.Hidden(e.Dirs) != nil { // every holder would look dead
		return
	}
	leases, _ := e.leases().List() // the pass reports one that cannot be read
	slices.SortFunc(leases, func(a, b inuse.Lease) int { return b.LastEvent.Compare(a.LastEvent) })
	dated := map[text.Raw]bool{}
	for _, l := range leases {
		if time.Until(l.LastEvent) > policy.ClockSkew { // or one with no process would last until then
			l.LastEvent = time.Now().UTC()
			if err := e.leases().Put(l); err != nil {
				e.Warn(err)
			}
		}
		holder := l
		holder.Ended = false
		if l.Open() || (l.Scratch != "" && holder.Open()) {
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
		dated[l.Dir] = true
		if err != nil {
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
	e.sweepLeases(ctx)
	if l.Exclusive {
		if err := e.leases().RefuseSecondWriter(string(l.Dir)); err != nil {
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
