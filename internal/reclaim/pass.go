package reclaim

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"worktree-care/internal/fault"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
)

// Pass is one round of the policy over surveyed worktrees.
type Pass struct {
	Mode   policy.Mode
	DryRun bool
	Free   int64 // stop once this many bytes are freed; 0 for no limit
	// Done, if set, gets each result as it is ready, one at a time.
	Done func(Result)
}

// Run acts on the items. Trims come first: they need no room, and make room for archives.
func (e *Engine) Run(ctx context.Context, p Pass, items []Item) (results []Result, err error) {
	for _, it := range items {
		if fault.Is(it.Err, inuse.Unknown) {
			return nil, it.Err
		}
	}
	if err := inuse.Hidden(e.Dirs); err != nil && (p.Mode == policy.Pass || p.Mode == policy.TrimOnly) {
		e.Warn(fmt.Errorf("every worktree is kept, since %w", err))
	}
	if !p.DryRun {
		e.Leases().Sweep(ctx, e.Warn)
		e.saveNews(ctx, items)
	}
	var lock sync.Mutex
	var freed int64
	workers := runtime.GOMAXPROCS(0) + 1 // one more, for the waits on git and the disk
	queue := items
	if p.Free > 0 {
		workers = 1
		// So that work which exists only here goes only if the rest is not enough.
		worth := map[policy.Work]int{policy.Pushed: 1, policy.Empty: 1, policy.Local: 2}
		queue = slices.SortedStableFunc(slices.Values(items), func(a, b Item) int { return worth[a.Facts.Work] - worth[b.Facts.Work] })
	}
	for _, action := range []policy.Action{policy.Trim, policy.Remove, policy.Keep} {
		var pool errgroup.Group
		pool.SetLimit(workers)
		for _, it := range queue {
			if it.Verdict.Action != action || ctx.Err() != nil {
				continue
			}
			pool.Go(func() error {
				lock.Lock()
				enough := p.Free > 0 && freed >= p.Free
				lock.Unlock()
				result := e.step(ctx, p, it, enough)
				lock.Lock()
				defer lock.Unlock()
				if freed, results = freed+result.Freed, append(results, result); p.Done != nil {
					p.Done(result)
				}
				return nil
			})
		}
		_ = pool.Wait() // failures are in the results
	}
	place := map[string]int{}
	for i, it := range items {
		place[it.Path] = i
	}
	slices.SortFunc(results, func(a, b Result) int { return place[a.Path] - place[b.Path] })
	return results, ctx.Err()
}

func (e *Engine) step(ctx context.Context, p Pass, it Item, enough bool) Result {
	if result, done := e.byRecord(ctx, p, it); done {
		return result
	}
	forget := p.Mode == policy.Pass && it.Verdict.Reason == policy.Missing && Forgettable(ctx, it)
	switch {
	case forget && p.DryRun:
		it.Verdict = forgetVerdict()
	case forget:
		return e.Forget(ctx, it)
	case it.Verdict.Action == policy.Keep:
	case enough:
		return kept(it, Enough, policy.Finding{Detail: "enough was freed without it"})
	case !p.DryRun:
		result := e.Act(ctx, it, it.Mode)
		result.Stopped = result.Verdict.Action == policy.Keep
		return result
	}
	return Planned(it)
}
