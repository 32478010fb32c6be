package care

import (
	"cmp"
	"context"
	"slices"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
)

// UsageResponse says where the space went.
type UsageResponse struct {
	Disks        []Disk                    `json:"disks"`
	ByDisk       []Share                   `json:"by_disk"`
	Repositories []Share                   `json:"repositories"`
	Tasks        []Share                   `json:"tasks"`
	Kinds        Kinds                     `json:"kinds"`
	Bytes        Bytes                     `json:"bytes"`
	Store        int64                     `json:"store"` // with the pieces of every repository
	ByPressure   map[config.Pressure]int64 `json:"reclaimable_by_pressure"`
	Account
	// OnlyCopies are the archives that stay until the user drops them, the largest first.
	OnlyCopies []LastingArchive `json:"only_copies"`
	Shareable  int64            `json:"shareable"` // about what `share` would free
	Reserve    int64            `json:"reserve"`   // set aside for a trim on a full disk
	Total      int64            `json:"total"`     // of the Account, the archives and the reserve
	Outcome

	Lasting int64 `json:"-"` // the part of Kinds.Archives that the OnlyCopies have
	Unowned int64 `json:"-"` // the part of Kinds.Archives that is in stores with no archive
	Unswept int64 `json:"-"` // the part of Unowned that the next sweep takes
	Scope   Scope `json:"-"`
}

// Kinds splits the space by what it holds.
type Kinds struct {
	Checkout    int64 `json:"checkout"`
	BuildOutput int64 `json:"build_output"`
	Data        int64 `json:"data"`
	Archives    int64 `json:"archives"`
}

// Share is the space of one disk, repository or task.
type Share struct {
	Name      text.Raw `json:"name"`
	Worktrees int      `json:"worktrees"`
	Bytes     Bytes    `json:"bytes"`
	Archives  int64    `json:"archive_bytes"`

	members []reclaim.Assessment
}

// Total counts its worktrees and its archives.
func (s Share) Total() int64 { return s.Bytes.Total + s.Archives }

// Usage serves `du`, and changes nothing.
func (s *Service) Usage(ctx context.Context, all bool) (*UsageResponse, error) {
	if err := s.beginLooking(ctx); err != nil {
		return nil, err
	}
	sc, err := s.openScope(ctx, all)
	if err != nil {
		return nil, err
	}
	assessed, err := s.scan(ctx, sc, sc.groups, policy.Pass)
	if err != nil {
		return nil, err
	}
	catalog := s.catalogOf(ctx, sc)
	stores := s.measureStores(ctx, sc, catalog)
	response := sumUp(assessed, sc.allIn(catalog), stores)
	lasting := s.lastingArchives(ctx, sc.allIn(catalog))
	response.OnlyCopies = describeLasting(catalog, lasting)
	for _, a := range lasting {
		response.Lasting += stores.byArchive[a]
	}
	response.Account = s.account(ctx, sc, assessed)
	response.Total = response.accounted() + response.Kinds.Archives + response.Reserve
	response.Shareable = shareableIn(ctx, assessed)
	response.Disks = s.disksOf(sc, assessed)
	response.Outcome = OutcomeOf(sc.problems...)
	response.Scope = sc.summary()
	return response, ctx.Err()
}

func sumUp(assessed []reclaim.Assessment, archives []*archive.Archive, stores storeUse) *UsageResponse {
	sum := &UsageResponse{ByPressure: map[config.Pressure]int64{config.Normal: 0, config.High: 0, config.Critical: 0}}
	var disks, repositories, tasks shares
	for _, a := range assessed {
		disks.add(a.Worktree.Disk.Mount, a)
		repositories.add(a.Worktree.Repo.Path, a)
		if a.Record != nil && a.Record.HasTask() {
			tasks.add(string(cmp.Or(a.Record.Task, a.Record.Ticket)), a)
		}
	}
	sum.Bytes = bytesOf(assessed...)
	for _, pressure := range config.Pressures {
		plans := lists.Map(assessed, func(a reclaim.Assessment) reclaim.Assessment { return a.Under(policy.Pass, pressure) })
		reclaim.Weigh(plans)
		sum.ByPressure[pressure] = bytesOf(plans...).Reclaimable
	}
	for _, a := range archives {
		disk, _ := folder.DiskOf(a.Dir) // it was just read
		disks.named(disk.Mount).Archives += stores.byArchive[a]
		repositories.named(string(a.Repository)).Archives += stores.byArchive[a]
		sum.Kinds.Archives += stores.byArchive[a]
	}
	for dir, size := range stores.unowned {
		disk, _ := folder.DiskOf(dir) // it was just read
		disks.named(disk.Mount).Archives += size
		sum.Kinds.Archives += size
		sum.Unowned += size
	}
	sum.Unswept = stores.unswept
	sum.Store = stores.total
	sum.Reserve = stores.reserve
	sum.Kinds.BuildOutput = sum.Bytes.BuildOutput
	sum.Kinds.Data = sum.Bytes.Data
	sum.Kinds.Checkout = max(sum.Bytes.Total-sum.Bytes.BuildOutput-sum.Bytes.Data, 0)
	sum.ByDisk = disks.biggestFirst()
	sum.Repositories = repositories.biggestFirst()
	sum.Tasks = tasks.biggestFirst()
	return sum
}

// shares adds up worktrees and archives by some name of theirs.
type shares []Share

func (s *shares) named(name string) *Share {
	i := slices.IndexFunc(*s, func(share Share) bool { return string(share.Name) == name })
	if i < 0 {
		i = len(*s)
		*s = append(*s, Share{Name: text.Raw(name)})
	}
	return &(*s)[i]
}

func (s *shares) add(name string, a reclaim.Assessment) {
	share := s.named(name)
	share.Worktrees++
	share.members = append(share.members, a)
}

func (s shares) biggestFirst() []Share {
	sorted := append([]Share{}, s...)
	for i := range sorted {
		sorted[i].Bytes = bytesOf(sorted[i].members...)
	}
	slices.SortStableFunc(sorted, func(a, b Share) int { return cmp.Compare(b.Total(), a.Total()) })
	return sorted
}

// shareableIn guesses what `share` would free.
func shareableIn(ctx context.Context, assessed []reclaim.Assessment) int64 {
	worktrees := lists.Map(assessed, func(a reclaim.Assessment) *inventory.Worktree { return a.Worktree })
	return inventory.ShareableBytes(ctx, worktrees)
}
