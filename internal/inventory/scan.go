package inventory

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory/merged"
	"worktree-care/internal/state"
)

// Scanner gathers facts.
type Scanner struct {
	Dirs state.Dirs
	// Done, if set, is called from any goroutine as each worktree's facts are complete.
	Done func(*Worktree)
}

// Probe returns the way to find out who is using a repository's worktrees.
func (s Scanner) Probe(repos ...*Repository) inuse.Probe {
	probe := inuse.Probe{Dirs: s.Dirs}
	for _, r := range repos {
		probe.StateHomes = append(probe.StateHomes, r.Settings.StateHome...)
		probe.Timeout = max(probe.Timeout, r.Timeout)
	}
	return probe
}

// Group is some worktrees of one repository.
type Group struct {
	Repo      *Repository
	Worktrees []git.Worktree
	Thorough  bool // Scan walks all of their build output, as Inspect always does
}

// Scan gathers the facts of many worktrees in parallel, for a report or a plan. A worktree
// whose probe fails comes back as unreadable.
func (s Scanner) Scan(ctx context.Context, groups []Group) []*Worktree {
	// A scan keeps little memory and drops much. This block makes the heap look larger, so that the
	// garbage collector runs less often. It is never touched, and so takes no real memory.
	ballast := make([]byte, 16<<20)
	defer runtime.KeepAlive(ballast)
	return s.scan(ctx, groups, false)
}

// Inspect gathers the facts of one worktree with no cache, with all its entries, for acting on it.
func (s Scanner) Inspect(ctx context.Context, r *Repository, linked git.Worktree) *Worktree {
	group := Group{Repo: r, Worktrees: []git.Worktree{linked}}
	return s.scan(ctx, []Group{group}, true)[0]
}

// scan runs three kinds of slow work side by side:
//
//   - finding out who uses what, once for the whole scan;
//   - comparing the heads with the bases, once for each repository;
//   - reading files, once for each worktree.
//
// The first two start at once, in the background, and whoever calls their function again waits for
// the one result. Each worktree has one goroutine, which alone writes to it, and never to the Head
// and Branches that the comparison reads. That goroutine holds a slot while it reads files, which
// bounds the walks in memory and the git processes. It gives the slot back before it waits for the
// shared results, so that a slow comparison does not hold up the reading of other worktrees.
func (s Scanner) scan(ctx context.Context, groups []Group, withFiles bool) (all []*Worktree) {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g Group) bool { return len(g.Worktrees) == 0 })
	if len(groups) == 0 {
		return nil
	}
	var repos []*Repository
	for _, g := range groups {
		repos = append(repos, g.Repo)
	}
	var running sync.WaitGroup
	slots := make(chan struct{}, runtime.GOMAXPROCS(0)+1)

	awaitUsers := sync.OnceValues(func() (*inuse.Snapshot, error) { return s.Probe(repos...).Take(ctx) })
	running.Go(func() { _, _ = awaitUsers() })
	claims := usualClaims(s.Dirs)

	for _, g := range groups {
		var repoCache *cache
		if !withFiles {
			repoCache = openCache(s.Dirs, g.Repo)
			defer repoCache.save() // once every goroutine has ended
		}
		worktrees := g.readBasics(ctx)
		all = append(all, worktrees...)

		awaitMerges := sync.OnceValue(func() merged.Results {
			return repoCache.mergeStatuses(ctx, g.Repo, worktrees[0].Branches, headsOf(worktrees))
		})
		running.Go(func() { awaitMerges() })

		unscanned := sync.OnceValue(g.otherCheckouts)
		for _, w := range worktrees {
			w.unscanned = unscanned
			slots <- struct{}{}
			running.Go(func() {
				if w.isReadable() {
					w.recordError(s.readFiles(ctx, w, repoCache, g.Thorough))
				}
				w.readOutside(ctx, s.Dirs, claims, withFiles)
				if !withFiles {
					w.Files = nil
				}
				<-slots

				merges := awaitMerges()
				users, usersErr := awaitUsers()
				s.complete(ctx, w, merges, users, usersErr)
			})
		}
	}
	running.Wait()
	return all
}

// complete adds to a worktree the results that it shares with others.
func (s Scanner) complete(
	ctx context.Context, w *Worktree, merges merged.Results, users *inuse.Snapshot, usersErr error,
) {
	w.MergeStatus = merges.Statuses[w.Head.Commit]
	w.recordError(merges.Failures[w.Head.Commit])
	if w.isReadable() {
		w.recordError(w.readUseAndWork(ctx, s.Dirs, users))
	}
	w.recordError(usersErr)
	if s.Done != nil {
		s.Done(w)
	}
}

// readBasics reads, in parallel, what takes no walk of each worktree.
func (g Group) readBasics(ctx context.Context) []*Worktree {
	worktrees := make([]*Worktree, len(g.Worktrees))
	branches, err := g.Repo.Branches(ctx)
	if err != nil {
		for i, linked := range g.Worktrees {
			worktrees[i] = g.Repo.newWorktree(linked)
			worktrees[i].recordError(err)
		}
		return worktrees
	}
	var pool errgroup.Group
	pool.SetLimit(runtime.GOMAXPROCS(0))
	for i, linked := range g.Worktrees {
		pool.Go(func() error {
			worktrees[i] = g.Repo.readBasics(ctx, linked, branches)
			return nil
		})
	}
	_ = pool.Wait() // failures are in the worktrees
	return worktrees
}

func headsOf(worktrees []*Worktree) (heads []git.OID) {
	for _, w := range worktrees {
		if w.Head.Commit != "" {
			heads = append(heads, w.Head.Commit)
		}
	}
	slices.Sort(heads)
	return slices.Compact(heads)
}
