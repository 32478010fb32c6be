package report

import (
	"cmp"
	"context"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/catalog"
	"worktree-care/internal/config"
	"worktree-care/internal/document"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// UsageResponse says where the space went.
type UsageResponse struct {
	Disks        []Disk                    `json:"disks"`
	ByDisk       []UsageRow                `json:"by_disk"`
	Repositories []UsageRow                `json:"repositories"`
	Tasks        []UsageRow                `json:"tasks"`
	Kinds        Kinds                     `json:"kinds"`
	Bytes        document.Bytes            `json:"bytes"`
	Store        int64                     `json:"store"` // with the pieces of every repository
	ByPressure   map[config.Pressure]int64 `json:"reclaimable_by_pressure"`
	Account
	// OnlyCopies are the archives that stay until the user drops them, the largest first.
	OnlyCopies []LastingArchive `json:"only_copies"`
	Shareable  int64            `json:"shareable"` // about what `share` would free
	Reserve    int64            `json:"reserve"`   // set aside for a trim on a full disk
	Total      int64            `json:"total"`     // of the Account, the archives and the reserve
	document.Outcome

	Lasting int64         `json:"-"` // the part of Kinds.Archives that the OnlyCopies have
	Unowned int64         `json:"-"` // the part of Kinds.Archives that is in stores with no archive
	Unswept int64         `json:"-"` // the part of Unowned that the next sweep takes
	Scope   scope.Summary `json:"-"`
}

// Kinds splits the space by what it holds.
type Kinds struct {
	Checkout    int64 `json:"checkout"`
	BuildOutput int64 `json:"build_output"`
	Data        int64 `json:"data"`
	Archives    int64 `json:"archives"`
}

// UsageRow is the space of one disk, repository or task.
type UsageRow struct {
	Name      text.Raw       `json:"name"`
	Worktrees int            `json:"worktrees"`
	Bytes     document.Bytes `json:"bytes"`
	Archives  int64          `json:"archive_bytes"`

	members []reclaim.Assessment
}

// Total counts its worktrees and its archives.
func (s UsageRow) Total() int64 { return s.Bytes.Total + s.Archives }

// Usage serves `du`, and changes nothing.
func (s *Service) Usage(ctx context.Context, all bool) (*UsageResponse, error) {
	if err := s.run.BeginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.scopes.Open(ctx, all)
	if err != nil {
		return nil, err
	}
	assessed, err := s.planner.Scan(ctx, sc, sc.Groups, policy.Pass)
	if err != nil {
		return nil, err
	}
	stored := s.archives.List(ctx, sc)
	stores := s.archives.MeasureStores(ctx, sc, stored)
	response := sumUp(assessed, sc.AllIn(stored), stores)
	lasting := s.lastingArchives(ctx, sc.AllIn(stored))
	response.OnlyCopies = describeLasting(stored, lasting)
	for _, a := range lasting {
		response.Lasting += stores.ByArchive[a]
	}
	response.Account = s.account(ctx, sc, assessed)
	response.Total = response.accounted() + response.Kinds.Archives + response.Reserve
	response.Shareable = shareableIn(ctx, assessed)
	response.Disks = s.disksOf(sc, assessed)
	response.Outcome = document.OutcomeOf(sc.Problems...)
	response.Scope = sc.Summary()
	return response, ctx.Err()
}

func sumUp(assessed []reclaim.Assessment, archives []*archive.Archive, stores catalog.StoreUse) *UsageResponse {
	sum := &UsageResponse{ByPressure: map[config.Pressure]int64{config.Normal: 0, config.High: 0, config.Critical: 0}}
	var disks, repositories, tasks usageRows
	for _, a := range assessed {
		disks.add(a.Worktree.Disk.Mount, a)
		repositories.add(a.Worktree.Repo.Path, a)
		if a.Record != nil && a.Record.HasTask() {
			tasks.add(string(cmp.Or(a.Record.Task, a.Record.Ticket)), a)
		}
	}
	sum.Bytes = document.BytesOf(assessed...)
	for _, pressure := range config.Pressures {
		plans := lists.Map(assessed, func(a reclaim.Assessment) reclaim.Assessment { return a.Under(policy.Pass, pressure) })
		reclaim.Weigh(plans)
		sum.ByPressure[pressure] = document.BytesOf(plans...).Reclaimable
	}
	for _, a := range archives {
		disk, _ := folder.DiskOf(a.Dir) // it was just read
		disks.named(disk.Mount).Archives += stores.ByArchive[a]
		repositories.named(string(a.Repository)).Archives += stores.ByArchive[a]
		sum.Kinds.Archives += stores.ByArchive[a]
	}
	for dir, size := range stores.Unowned {
		disk, _ := folder.DiskOf(dir) // it was just read
		disks.named(disk.Mount).Archives += size
		sum.Kinds.Archives += size
		sum.Unowned += size
	}
	sum.Unswept = stores.Unswept
	sum.Store = stores.Total
	sum.Reserve = stores.Reserve
	sum.Kinds.BuildOutput = sum.Bytes.BuildOutput
	sum.Kinds.Data = sum.Bytes.Data
	sum.Kinds.Checkout = max(sum.Bytes.Total-sum.Bytes.BuildOutput-sum.Bytes.Data, 0)
	sum.ByDisk = disks.biggestFirst()
	sum.Repositories = repositories.biggestFirst()
	sum.Tasks = tasks.biggestFirst()
	return sum
}

// usageRows adds up worktrees and archives by some name of theirs.
type usageRows []UsageRow

func (s *usageRows) named(name string) *UsageRow {
	i := slices.IndexFunc(*s, func(share UsageRow) bool { return string(share.Name) == name })
	if i < 0 {
		i = len(*s)
		*s = append(*s, UsageRow{Name: text.Raw(name)})
	}
	return &(*s)[i]
}

func (s *usageRows) add(name string, a reclaim.Assessment) {
	share := s.named(name)
	share.Worktrees++
	share.members = append(share.members, a)
}

func (s usageRows) biggestFirst() []UsageRow {
	sorted := append([]UsageRow{}, s...)
	for i := range sorted {
		sorted[i].Bytes = document.BytesOf(sorted[i].members...)
	}
	slices.SortStableFunc(sorted, func(a, b UsageRow) int { return cmp.Compare(b.Total(), a.Total()) })
	return sorted
}

// shareableIn guesses what `share` would free.
func shareableIn(ctx context.Context, assessed []reclaim.Assessment) int64 {
	worktrees := lists.Map(assessed, func(a reclaim.Assessment) *inventory.Worktree { return a.Worktree })
	return inventory.ShareableBytes(ctx, worktrees)
}
