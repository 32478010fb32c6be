package care

import (
	"context"
	"slices"

	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
)

// Bytes is the space of one worktree or of several, in which a byte with many links or clones counts once.
type Bytes struct {
	Total       int64 `json:"total"`
	BuildOutput int64 `json:"build_output"`
	Data        int64 `json:"data"`
	// Reclaimable is what a pass would free. It leaves out Stored, which the archives would take, and
	// Shared, which links or clones elsewhere keep on the disk.
	Reclaimable int64 `json:"reclaimable"`
	Stored      int64 `json:"stored"`
	Shared      int64 `json:"shared"`
	// InSnapshot is the part of Reclaimable that the disk gains only once its snapshots have gone.
	InSnapshot int64 `json:"in_snapshot"`
}

// bytesOf is for worktrees that were weighed together.
func bytesOf(assessed ...reclaim.Assessment) Bytes {
	size := inventory.BytesOf(mapped(assessed, func(a reclaim.Assessment) *inventory.Worktree { return a.Worktree })...)
	var expected reclaim.Estimate
	for _, a := range assessed {
		expected = expected.Plus(a.Expected)
	}
	return Bytes{
		Total:       size.Total,
		BuildOutput: size.BuildOutput,
		Data:        size.Data,
		Reclaimable: expected.Gain(),
		Stored:      expected.Stored,
		Shared:      expected.Shared,
		InSnapshot:  expected.Gain() - expected.Freed(),
	}
}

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

// weighWithSiblings gives a worktree the verdict and the figures that it has in `list`. Reading the others
// is worth it only if it shares much, or would lose.
func (s *Service) weighWithSiblings(
	ctx context.Context, repo *inventory.Repository, alone reclaim.Assessment,
) (reclaim.Assessment, error) {
	if alone.Worktree.Facts.Loss == (policy.Loss{}) && alone.Expected.Shared <= policy.MaxLoss {
		return alone, nil
	}
	worktrees, err := repo.Worktrees()
	if err != nil {
		return alone, err
	}
	all, err := s.scan(ctx, scope{}, []inventory.Group{{Repo: repo, Worktrees: worktrees}}, alone.Mode)
	for _, a := range all {
		if a.Worktree.Admin == alone.Worktree.Admin {
			return a, err
		}
	}
	return alone, err
}

// expectInTurn is for a dry run that stops once enough is freed. Each plan of the queue gets what it adds to
// those before it, as in the real run, since its share of the whole pass counts on those after it.
func expectInTurn(queue []reclaim.Assessment, enough int64) {
	done := slices.Clone(queue)
	for i := range done {
		done[i].Verdict.Action = Keep
	}
	var before reclaim.Estimate
	for _, action := range []Action{Trim, Remove} {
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
