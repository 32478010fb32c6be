package inuse

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Renew takes a lease, or extends the one with its id and folder.
func (s Leases) Renew(l Lease) error {
	if old, err := s.Get(l); err == nil && l.PID == 0 && old.Open() {
		l.PID, l.Start = old.PID, old.Start
	}
	l.LastEvent = time.Now().UTC()
	return s.Put(l)
}

// Leave ends a session's leases: everywhere, or in the checkout that l's folder is in.
func (s Leases) Leave(ctx context.Context, l Lease, everywhere bool) error {
	leases, err := s.List()
	for _, lease := range leases {
		if lease.ID != l.ID || (!everywhere && !pathname.Same(git.CheckoutOf(string(lease.Dir)), git.CheckoutOf(string(l.Dir)))) {
			continue
		}
		if !lease.Ended {
			lease.LastEvent = time.Now().UTC()
		}
		if !lease.Ended || lease.Scratch != "" {
			err = errors.Join(err, s.end(ctx, lease))
		}
	}
	return err
}

func (s Leases) end(ctx context.Context, l Lease) error {
	if scratch := string(l.Scratch); filepath.Dir(scratch) == s.scratchDir() {
		if err := folder.Discard(ctx, scratch); err != nil {
			return err
		}
	}
	l.Ended, l.Scratch = true, ""
	return s.Put(l)
}

func (s Leases) scratchDir() string { return filepath.Join(s.Dirs.State, "scratch") }

// Release ends the leases in a worktree that are the caller's own or have no live process. That is
// no sign of life, and a command that is still running keeps its scratch folder.
func (s Leases) Release(path string) error {
	hidden := Hidden(s.Dirs) != nil
	leases, err := s.List()
	for _, l := range leases {
		if l.Ended || !pathname.Reaches(string(l.Dir), path) || l.HeldByAnother() || (hidden && l.PID != 0) {
			continue
		}
		l.Ended = true
		err = errors.Join(err, s.Put(l))
	}
	return err
}

// Sweep sees to what dead holders left, and keeps of the closed leases only the newest for each folder that is there.
func (s Leases) Sweep(ctx context.Context, warn func(error)) {
	if Hidden(s.Dirs) != nil { // every holder would look dead
		return
	}
	leases, _ := s.List() // the pass reports one that cannot be read
	slices.SortFunc(leases, func(a, b Lease) int { return b.LastEvent.Compare(a.LastEvent) })
	dated := map[text.Raw]bool{}
	for _, l := range leases {
		if time.Until(l.LastEvent) > config.ClockSkew { // or one with no process would last until then
			l.LastEvent = time.Now().UTC()
			if err := s.Put(l); err != nil {
				warn(err)
			}
		}
		holder := l
		holder.Ended = false
		if l.Open() || (l.Scratch != "" && holder.Open()) {
			continue
		}
		var err error
		if l.Scratch != "" {
			err = s.end(ctx, l)
		}
		// The delay leaves alone a lease that its session is taking again just now.
		if needless := dated[l.Dir] || !fileio.Exists(string(l.Dir)); err == nil && needless && time.Since(l.LastEvent) > LeaseTerm {
			err = s.Delete(l)
		}
		dated[l.Dir] = true
		if err != nil {
			warn(err)
		}
	}
}

// Acquire takes a lease, with a scratch folder, for a command that is to run in a managed worktree.
// An exclusive one is refused while another's holder lives.
func (s Leases) Acquire(ctx context.Context, l Lease, warn func(error)) (Lease, error) {
	lock, err := s.Dirs.Lock(ctx, "leases")
	if err != nil {
		return l, err
	}
	defer lock.Release()
	s.Sweep(ctx, warn)
	if l.Exclusive {
		if err := s.RefuseSecondWriter(string(l.Dir)); err != nil {
			return l, err
		}
	}
	// The lease first: a folder that no lease names would never be swept.
	l.Scratch = text.Raw(filepath.Join(s.scratchDir(), state.RandomHex(16)))
	if err := s.Renew(l); err != nil {
		return l, err
	}
	return l, fileio.MakeDir(string(l.Scratch))
}
