package inuse

import (
	"context"
	"slices"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/fileio"
	"worktree-care/internal/text"
)

// Sweep deletes the scratch folders of dead holders, and old closed leases. For each folder that still
// exists the newest closed lease stays, since it tells when the folder was last used. So do those of
// the sessions that may be resumed in a worktree, or that have left their lock on it.
func (s Leases) Sweep(ctx context.Context, warn func(error)) {
	if Hidden(s.Dirs) != nil { // every holder would look dead
		return
	}
	leases, _ := s.List() // the pass reports one that cannot be read
	slices.SortFunc(leases, newestFirst)
	kept := map[text.Raw]int{} // how many closed leases stay, by folder
	for _, lease := range leases {
		// After the clock was set back, a lease with no process would last until its date came round.
		if time.Until(lease.LastEvent) > config.ClockSkew {
			lease.LastEvent = time.Now().UTC()
			if err := s.Put(lease); err != nil {
				warn(err)
			}
		}
		scratchInUse := lease.Scratch != "" && lease.holderRemains()
		if scratchInUse || lease.Open() {
			continue
		}
		superseded := kept[lease.Dir] >= lease.closedToKeep() && !lease.vouchesForLock()
		if err := s.sweepClosed(ctx, lease, superseded); err != nil {
			warn(err)
		}
		if !superseded {
			kept[lease.Dir]++
		}
	}
}

func newestFirst(a, b Lease) int {
	return b.LastEvent.Compare(a.LastEvent)
}

func (s Leases) sweepClosed(ctx context.Context, lease Lease, superseded bool) error {
	if lease.Scratch != "" {
		if err := s.end(ctx, lease); err != nil {
			return err
		}
	}
	// A recent lease stays in any case: its session may be renewing it at this moment.
	if time.Since(lease.LastEvent) <= LeaseTerm {
		return nil
	}
	if superseded || !fileio.Exists(string(lease.Dir)) {
		return s.Delete(lease)
	}
	return nil
}
