package reclaim

import (
	"slices"

	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
)

// A ledger knows who holds each shared block and who stores each piece, in one pass. What a block frees
// and what a piece costs is split equally among them, so the worktrees' estimates add up to that of the pass.
type ledger struct {
	blocks  map[uint64]blockAccount
	storers map[uint64]int64 // by piece
}

type blockAccount struct {
	bytes       int64
	owners      uint32
	inSnapshot  bool
	seen, taken uint32 // of the owners, those in the worktrees, and those that go
}

// isFreed takes it that a clone with several owners among the worktrees has no other, unless one is known.
// A snapshot is no owner that stays: there is always a newer one, so its blocks go only once the files have.
func (b blockAccount) isFreed() bool {
	if b.owners == inventory.OwnersUnknown {
		return (b.seen > 1 || b.inSnapshot) && b.taken >= b.seen
	}
	return b.taken >= b.owners
}

func newLedger(plans []Assessment) ledger {
	book := ledger{blocks: map[uint64]blockAccount{}, storers: map[uint64]int64{}}
	for _, a := range plans {
		for _, part := range a.Worktree.Footprint.Parts() {
			for _, block := range part.Shared {
				account := book.blocks[block.ID]
				account.bytes = max(account.bytes, block.Bytes)
				account.owners = max(account.owners, block.Owners)
				account.inSnapshot = account.inSnapshot || block.InSnapshot
				account.seen += block.Held
				book.blocks[block.ID] = account
			}
		}
		for _, part := range a.partsDeleted() {
			for _, block := range part.Shared {
				account := book.blocks[block.ID]
				account.taken += block.Held
				book.blocks[block.ID] = account
			}
			for _, piece := range part.Pieces {
				book.storers[piece.ID]++
			}
		}
	}
	return book
}

func (l ledger) estimate(a Assessment) Estimate {
	estimate := l.shareOf(a.partsDeleted())
	for _, part := range a.partsMoved() {
		for _, block := range part.Shared {
			estimate.Shared += block.Bytes
		}
	}
	if a.Verdict.Action == policy.Remove {
		estimate.Stored += a.Worktree.BundleSize
	}
	return estimate
}

func (l ledger) shareOf(parts []*inventory.SizeClass) Estimate {
	var share Estimate
	for _, part := range parts {
		share.Deleted += part.Own
		share.Stored += part.Listing
		for _, block := range part.Shared {
			account := l.blocks[block.ID]
			bytes := account.bytes * int64(block.Held) / int64(account.taken)
			switch {
			case !account.isFreed():
				share.Shared += bytes
			case account.inSnapshot:
				share.InSnapshot += bytes
			default:
				share.Deleted += bytes
			}
		}
		for _, piece := range part.Pieces {
			share.Stored += piece.Bytes / l.storers[piece.ID]
		}
	}
	return share
}

// lossOf returns the worktree's loss with that of its verdict added, if the policy would mind it.
func (l ledger) lossOf(a Assessment) policy.Loss {
	loss := a.Worktree.Facts.Loss
	switch {
	case a.Mode.AskedFor(), a.storesOnAnotherDisk():
	case a.Verdict.Action == policy.Remove:
		if bytes := l.lossBy(a.partsDeleted(), a.Worktree.BundleSize); bytes > policy.MaxLoss {
			loss.ByRemoval = bytes
		}
	case a.Verdict.Action == policy.Trim && !a.Verdict.KeepsDependencies:
		_, unlinked := a.dependencyParts()
		if bytes := l.lossBy(unlinked, 0); bytes > policy.MaxLoss {
			loss.ByDependencies = bytes
			loss.HasCompilerOutput = a.hasCompilerOutput()
		}
	}
	return loss
}

// storesOnAnotherDisk reports whether the archive's cost falls on a disk other than the worktree's, which has the room.
func (a Assessment) storesOnAnotherDisk() bool {
	w := a.Worktree
	cost := w.BundleSize
	for _, part := range a.partsDeleted() {
		cost += part.Stored()
	}
	return w.ArchiveDisk.Mount != w.Disk.Mount && w.ArchiveDisk.HasRoom(cost)
}

// lossBy is the loss of all who store the same pieces, if they fare like this one. Its own share alone
// could be small only because they are many.
func (l ledger) lossBy(parts []*inventory.SizeClass, bundle int64) int64 {
	share := l.shareOf(parts)
	share.Stored += bundle
	gone := share.Deleted + share.InSnapshot
	if share.Stored <= gone {
		return 0
	}
	alone := bundle
	for _, part := range parts {
		alone += part.Stored()
	}
	return int64(float64(share.Stored-gone) * float64(alone) / float64(share.Stored))
}

// linkedFoldersOf returns those that are known already, and those of which most bytes would stay on the disk.
func (l ledger) linkedFoldersOf(a Assessment) []string {
	var linked []string
	deleted := a.partsDeleted()
	for i := range a.Worktree.Footprint.Dependencies {
		d := &a.Worktree.Footprint.Dependencies[i]
		isCounted := slices.Contains(deleted, &d.SizeClass)
		going := d.Own
		var staying int64
		for _, block := range d.Shared {
			account := l.blocks[block.ID]
			if !isCounted { // the user may yet pick it
				account.taken += block.Held
			}
			if account.isFreed() {
				going += block.Bytes
			} else {
				staying += block.Bytes
			}
		}
		if staying > going || a.isLinked(d.Folders[0]) {
			linked = append(linked, d.Folders...)
		}
	}
	return linked
}
