package document

import (
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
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

// BytesOf is for worktrees that were weighed together.
func BytesOf(assessed ...reclaim.Assessment) Bytes {
	size := inventory.BytesOf(lists.Map(assessed, func(a reclaim.Assessment) *inventory.Worktree { return a.Worktree })...)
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
