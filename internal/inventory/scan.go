package inventory

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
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
}

// Scan gathers the facts of many worktrees in parallel, for a report or a plan. A worktree
// whose probe fails comes back as unreadable.
func (s Scanner) Scan(ctx context.Context, groups []Group) []*Worktree {
	// A scan keeps little and drops much. This block, never touched and so never paid for, spaces out the collections.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	return s.scan(ctx, groups, false)
}

// Inspect gathers the facts of one worktree with no cache, with all its entries, for acting on it.
func (s Scanner) Inspect(ctx context.Context, r *Repository, linked git.Worktree) *Worktree {
	return s.scan(ctx, []Group{{r, []git.Worktree{linked}}}, true)[0]
}

func (s Scanner) scan(ctx context.Context, groups []Group, withFiles bool) (all []*Worktree) {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g Group) bool { return len(g.Worktrees) == 0 })
	if len(groups) == 0 {
		return nil
	}
	var repos []*Repository
	for _, g := range groups {
		repos = append(repos, g.Repo)
	}
	whoUses := sync.OnceValues(func() (*inuse.Snapshot, error) { return s.Probe(repos...).Take(ctx) })
	var pool errgroup.Group
	pool.SetLimit(runtime.GOMAXPROCS(0) + 1)
	var finishing sync.WaitGroup
	finishing.Go(func() { _, _ = whoUses() })
	for _, g := range groups {
		var answers *cache
		if !withFiles {
			answers = openCache(s.Dirs, g.Repo)
			defer answers.save()
		}
		worktrees := g.start(ctx)
		all = append(all, worktrees...)
		history := sync.OnceValues(func() (map[git.OID]MergeStatus, map[git.OID]error) {
			return answers.standings(ctx, g.Repo, worktrees[0].Branches, headsOf(worktrees))
		})
		finishing.Go(func() { history() })
		for _, w := range worktrees {
			pool.Go(func() error {
				if w.Err == nil && !w.Has(policy.Broken) {
					w.unreadable(s.readFiles(ctx, w, answers))
				}
				if !withFiles {
					w.Files = nil
				}
				finishing.Go(func() {
					standings, failures := history()
					users, usersErr := whoUses()
					w.MergeStatus = standings[w.Head.Commit]
					if w.unreadable(failures[w.Head.Commit]); w.Err == nil && !w.Has(policy.Broken) {
						w.unreadable(w.finish(ctx, s.Dirs, users))
					}
					if w.unreadable(usersErr); s.Done != nil {
						s.Done(w)
					}
				})
				return nil
			})
		}
	}
	_ = pool.Wait() // failures are in the worktrees
	finishing.Wait()
	return all
}

func (g Group) start(ctx context.Context) []*Worktree {
	branches, err := g.Repo.Branches(ctx)
	worktrees := make([]*Worktree, len(g.Worktrees))
	var pool errgroup.Group
	pool.SetLimit(runtime.GOMAXPROCS(0))
	for i, linked := range g.Worktrees {
		pool.Go(func() error {
			if err != nil {
				worktrees[i] = &Worktree{Worktree: linked, Repo: g.Repo, Settings: g.Repo.Settings, Facts: policy.Facts{Findings: policy.Findings{}}}
				worktrees[i].unreadable(err)
			} else {
				worktrees[i] = g.Repo.start(ctx, linked, branches)
			}
			return nil
		})
	}
	_ = pool.Wait()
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
