package inuse

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// ScratchVariable is the environment variable that tells a command where its scratch folder is.
const ScratchVariable = "WORKTREE_CARE_SCRATCH"

// scratchRoot holds the scratch folders of all leases.
func (s Leases) scratchRoot() string {
	return filepath.Join(s.Dirs.State, "scratch")
}

// Renew takes a lease, or extends the one with its id and folder. An open one stays tied to its process.
func (s Leases) Renew(lease Lease) error {
	stored, err := s.Get(lease)
	if err == nil && lease.PID == 0 && stored.Open() {
		lease.PID = stored.PID
		lease.Start = stored.Start
	}
	// A resumed session has a new process, and may leave the lock of the earlier one in place.
	if err == nil && stored.PID != lease.PID && stored.vouchesForLock() {
		stored.ID += text.Raw("/" + strconv.Itoa(stored.PID))
		if err := s.Put(stored); err != nil {
			return err
		}
	}
	lease.LastEvent = time.Now().UTC()
	return s.Put(lease)
}

// Acquire takes a lease, with a scratch folder, for a command that is to run in a managed worktree.
// An exclusive one is refused while another command holds the worktree exclusively.
func (s Leases) Acquire(ctx context.Context, lease Lease, warn func(error)) (Lease, error) {
	lock, err := s.Dirs.Lock(ctx, "leases")
	if err != nil {
		return lease, err
	}
	defer lock.Release()

	s.Sweep(ctx, warn)
	if lease.Exclusive {
		if err := s.RefuseSecondWriter(string(lease.Dir)); err != nil {
			return lease, err
		}
	}
	// The lease first: a folder that no lease names would never be swept.
	lease.Scratch = text.Raw(filepath.Join(s.scratchRoot(), state.RandomHex(16)))
	if err := s.Renew(lease); err != nil {
		return lease, err
	}
	err = fileio.MakeDir(string(lease.Scratch))
	return lease, err
}

// RefuseSecondWriter returns an error if a command other than the one we run under holds the worktree exclusively.
func (s Leases) RefuseSecondWriter(path string) error {
	leases, listErr := s.List()
	for _, lease := range leases {
		// We inherit the variable from the command that we run under, if there is one.
		isOurs := string(lease.Scratch) == os.Getenv(ScratchVariable)
		if lease.Exclusive && !isOurs && pathname.Same(string(lease.Dir), path) && lease.Open() {
			return fault.Refused("leased", "%s is held by another command (pid %d)", text.Tilde(path), lease.PID).
				Next("wait for it to end, or make another worktree: %s", text.Command("new"))
		}
	}
	return listErr
}

// Leave ends the leases of a session and its subagents: everywhere, or in the checkout that its folder is in.
func (s Leases) Leave(ctx context.Context, session Lease, everywhere bool) error {
	leases, err := s.List()
	failures := []error{err}
	// The oldest ends first, so that their times still tell where the session was last.
	slices.SortFunc(leases, newestFirst)
	for _, lease := range slices.Backward(leases) {
		if lease.ID != session.ID && lease.Parent != session.ID {
			continue
		}
		if !everywhere && !inSameCheckout(lease, session) {
			continue
		}
		if lease.Ended && lease.Scratch == "" {
			continue
		}
		if !lease.Ended {
			lease.LastEvent = time.Now().UTC()
		}
		if err := s.end(ctx, lease); err != nil {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func inSameCheckout(a, b Lease) bool {
	return pathname.Same(git.CheckoutOf(string(a.Dir)), git.CheckoutOf(string(b.Dir)))
}

// end deletes the lease's scratch folder, and stores it as ended.
func (s Leases) end(ctx context.Context, lease Lease) error {
	scratch := string(lease.Scratch)
	if filepath.Dir(scratch) == s.scratchRoot() { // a damaged lease must not delete anything else
		if err := folder.Discard(ctx, scratch); err != nil {
			return err
		}
	}
	lease.Ended = true
	lease.Scratch = ""
	return s.Put(lease)
}

// Release ends the leases in a worktree that are the caller's own or have no live process. It does not
// count as a use of the worktree. Scratch folders are left to Sweep, since their commands may still run.
func (s Leases) Release(path string) error {
	inSandbox := Hidden(s.Dirs) != nil
	leases, err := s.List()
	failures := []error{err}
	for _, lease := range leases {
		if lease.Ended || !pathname.Reaches(string(lease.Dir), path) {
			continue
		}
		holderMayBeHidden := inSandbox && lease.PID != 0
		if holderMayBeHidden || lease.HeldByAnother() {
			continue
		}
		lease.Ended = true
		if err := s.Put(lease); err != nil {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
