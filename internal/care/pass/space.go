package pass

import (
	"slices"

	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
)

// Space is what some work did to the disk or, in a dry run, would.
type Space struct {
	Freed   int64 `json:"freed"` // Deleted less Stored, and never below 0
	Deleted int64 `json:"deleted"`
	Stored  int64 `json:"stored"`
	// InSnapshot is about what the disk gains besides, once the snapshots that hold it have gone.
	InSnapshot int64 `json:"in_snapshot"`
}

// Gain is Freed as it will be then, but may be below 0.
func (s Space) Gain() int64 { return s.Deleted + s.InSnapshot - s.Stored }

func spaceOf(s reclaim.Space) Space {
	return Space{Freed: s.Freed(), Deleted: s.Deleted, Stored: s.Stored, InSnapshot: s.InSnapshot}
}

// TotalOf adds up a pass. What one worktree lost counts against what the others freed.
func TotalOf(results []Result) Space {
	var total reclaim.Space
	for _, result := range results {
		total.Deleted += result.Deleted
		total.Stored += result.Stored
		total.InSnapshot += result.InSnapshot
	}
	return spaceOf(total)
}

// expectInTurn is for a dry run that stops once enough is freed. Each plan of the queue gets what it adds to
// those before it, as in the real run, since its share of the whole pass counts on those after it.
func expectInTurn(queue []reclaim.Assessment, enough int64) {
	done := slices.Clone(queue)
	for i := range done {
		done[i].Verdict.Action = policy.Keep
	}
	var before reclaim.Estimate
	for _, action := range []policy.Action{policy.Trim, policy.Remove} {
		for i, plan := range queue {
			if plan.Verdict.Action != action || before.Gain() >= enough {
				continue
			}
			done[i] = plan
			after := reclaim.Expect(done)
			queue[i].Expected.Deleted = after.Deleted - before.Deleted
			queue[i].Expected.Stored = after.Stored - before.Stored
			queue[i].Expected.InSnapshot = after.InSnapshot - before.InSnapshot
			before = after
		}
	}
}
