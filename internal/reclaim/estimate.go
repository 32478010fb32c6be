package reclaim

import (
	"slices"

	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
)

// Estimate is what acting on a verdict is expected to do to the disk.
type Estimate struct {
	Space
	Shared int64 // bytes that go from the worktree and stay on the disk, since a link or a clone has them
}

// Plus adds up the estimates of worktrees that were weighed together.
func (e Estimate) Plus(other Estimate) Estimate {
	return Estimate{Space: e.Space.Plus(other.Space), Shared: e.Shared + other.Shared}
}

// Weigh estimates a pass over all the worktrees, and takes out of their verdicts what would fill the disk.
// What stays can make another's blocks stay too, so it goes on until nothing changes.
func Weigh(plans []Assessment) {
	for i, a := range plans {
		plans[i] = a.withLoss(policy.Loss{})
	}
	for changed := true; changed; {
		changed = false
		book := newLedger(plans)
		for i, a := range plans {
			plans[i].Expected = book.estimate(a)
			if loss := book.lossOf(a); loss != a.Worktree.Facts.Loss {
				plans[i] = a.withLoss(loss)
				changed = true
			}
		}
	}
}

// WeighAsNamed is Weigh for worktrees that the user named, whose work is done whatever it frees.
func WeighAsNamed(plans []Assessment) {
	for i, a := range plans {
		plans[i] = a.withLoss(policy.Loss{})
	}
	book := newLedger(plans)
	for i, a := range plans {
		plans[i].Expected = book.estimate(a)
	}
}

// Expect returns what acting on those verdicts, and no others, would do.
func Expect(plans []Assessment) Estimate {
	var sum Estimate
	book := newLedger(plans)
	for _, a := range plans {
		sum = sum.Plus(book.estimate(a))
	}
	return sum
}

func (a Assessment) withLoss(loss policy.Loss) Assessment {
	facts := a.Worktree.Facts
	if facts.Loss == loss {
		return a
	}
	facts.Loss = loss
	a.Worktree = a.Worktree.WithFacts(facts)
	return a.Under(a.Mode, a.Pressure)
}

// PartsTaken returns what the verdict takes off the disk.
func (a Assessment) PartsTaken() []*inventory.Part {
	f := &a.Worktree.Footprint
	switch {
	case a.Verdict.Action == policy.Remove:
		return f.Parts()
	case a.Verdict.Action == policy.Trim && a.Verdict.KeepsDependencies:
		return []*inventory.Part{&f.Output}
	case a.Verdict.Action == policy.Trim:
		return []*inventory.Part{&f.Output, &f.Dependencies, &f.Installed}
	}
	return nil
}

// PartsLeft returns what the verdict leaves on the disk.
func (a Assessment) PartsLeft() []*inventory.Part {
	taken := a.PartsTaken()
	isTaken := func(part *inventory.Part) bool { return slices.Contains(taken, part) }
	return slices.DeleteFunc(a.Worktree.Footprint.Parts(), isTaken)
}

// A ledger knows who holds each shared block and who stores each piece, in one pass. What a block frees
// and what a piece costs is split equally among them, so the worktrees' estimates add up to that of the pass.
type ledger struct {
	blocks  map[uint64]blockAccount
	storers map[uint64]int64 // by piece
}

type blockAccount struct {
	bytes       int64
	owners      uint32
	seen, taken uint32 // of the owners, those in the worktrees, and those that go
}

// isFreed takes it that a clone with several owners among the worktrees has no other, unless one is known.
func (b blockAccount) isFreed() bool {
	if b.owners == inventory.OwnersUnknown {
		return b.seen > 1 && b.taken == b.seen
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
				account.seen += block.Held
				book.blocks[block.ID] = account
			}
		}
		for _, part := range a.PartsTaken() {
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
	estimate := l.shareOf(a.PartsTaken())
	if a.Verdict.Action == policy.Remove {
		estimate.Stored += a.Worktree.BundleSize
	}
	return estimate
}

func (l ledger) shareOf(parts []*inventory.Part) Estimate {
	var share Estimate
	for _, part := range parts {
		share.Deleted += part.Own
		share.Stored += part.Listing
		for _, block := range part.Shared {
			account := l.blocks[block.ID]
			bytes := account.bytes * int64(block.Held) / int64(account.taken)
			if account.isFreed() {
				share.Deleted += bytes
			} else {
				share.Shared += bytes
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
	f := &a.Worktree.Footprint
	switch {
	case a.Mode.AskedFor():
	case a.Verdict.Action == policy.Remove:
		if bytes := l.lossBy(f.Parts(), a.Worktree.BundleSize); bytes > policy.MaxLoss {
			loss.ByRemoval = bytes
		}
	case a.Verdict.Action == policy.Trim && !a.Verdict.KeepsDependencies:
		if bytes := l.lossBy([]*inventory.Part{&f.Dependencies, &f.Installed}, 0); bytes > policy.MaxLoss {
			loss.ByDependencies = bytes
			loss.HasCompilerOutput = f.Output.Own > 0 || len(f.Output.Shared) > 0
		}
	}
	return loss
}

// lossBy is the loss of all who store the same pieces, if they fare like this one. Its own share alone
// could be small only because they are many.
func (l ledger) lossBy(parts []*inventory.Part, bundle int64) int64 {
	share := l.shareOf(parts)
	share.Stored += bundle
	if share.Stored <= share.Deleted {
		return 0
	}
	alone := bundle
	for _, part := range parts {
		alone += part.Stored()
	}
	return int64(float64(share.Stored-share.Deleted) * float64(alone) / float64(share.Stored))
}
