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

// Weigh estimates a pass over all the worktrees, finds their linked folders, and takes out of their verdicts what would
// fill the disk. What stays can make another's blocks stay too, so it goes on until nothing changes.
func Weigh(plans []Assessment) {
	WeighAsNamed(plans)
	for markLosses(plans) {
		markLinked(plans)
	}
}

// WeighAsNamed is Weigh for worktrees that the user named, whose work is done whatever it frees.
func WeighAsNamed(plans []Assessment) {
	for i, a := range plans {
		plans[i] = a.withLoss(policy.Loss{}).withLinked(nil)
	}
	markLinked(plans)
}

// markLosses reports whether it changed a plan.
func markLosses(plans []Assessment) (changed bool) {
	book := newLedger(plans)
	for i, a := range plans {
		if loss := book.lossOf(a); loss != a.Worktree.Facts.Loss {
			plans[i] = a.withLoss(loss)
			changed = true
		}
	}
	return changed
}

// markLinked finds the linked folders, and then gives each plan its share of the pass.
func markLinked(plans []Assessment) {
	for changed := true; changed; {
		changed = false
		book := newLedger(plans)
		for i, a := range plans {
			plans[i].Expected = book.estimate(a)
			if linked := book.linkedFoldersOf(a); len(linked) > len(a.Worktree.Facts.Linked.Folders) {
				plans[i] = a.withLinked(linked)
				changed = true
			}
		}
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

// PartsTaken returns what the verdict takes from the worktree's place.
func (a Assessment) PartsTaken() []*inventory.SizeClass {
	f := &a.Worktree.Footprint
	switch {
	case a.Verdict.Action == policy.Remove:
		return f.Parts()
	case a.Verdict.Action == policy.Trim && a.Verdict.KeepsDependencies:
		return []*inventory.SizeClass{&f.Output}
	case a.Verdict.Action == policy.Trim:
		_, unlinked := a.dependencyParts()
		return append(unlinked, &f.Output)
	}
	return nil
}

// partsMoved returns those of PartsTaken that go into the archive as they are.
func (a Assessment) partsMoved() []*inventory.SizeClass {
	if a.Verdict.Action != policy.Remove || !a.Worktree.RenameReachesArchive {
		return nil
	}
	linked, _ := a.dependencyParts()
	return linked
}

// partsDeleted returns the others.
func (a Assessment) partsDeleted() []*inventory.SizeClass {
	moved := a.partsMoved()
	return slices.DeleteFunc(a.PartsTaken(), func(part *inventory.SizeClass) bool { return slices.Contains(moved, part) })
}

// PartsLeft returns what the verdict leaves on the disk.
func (a Assessment) PartsLeft() []*inventory.SizeClass {
	taken := a.PartsTaken()
	isTaken := func(part *inventory.SizeClass) bool { return slices.Contains(taken, part) }
	return slices.DeleteFunc(a.Worktree.Footprint.Parts(), isTaken)
}
