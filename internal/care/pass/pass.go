package pass

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"worktree-care/internal/config"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/lookup"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// pass is one round of acting on the verdicts of a survey.
type pass struct {
	mode   policy.Mode
	dryRun bool
	// automatic is set for a pass that nobody watches, which logs a failure only the first time that it meets it.
	automatic bool
	free      int64 // stop once this many bytes are freed; 0 for no limit
	names     scope.ShortNames
	wanted    plan.Selection
}

// runPass returns a result for each worktree that it came to, in the order of the survey.
func (s *Service) runPass(ctx context.Context, p pass, found plan.Survey) ([]Result, error) {
	for _, a := range found.Linked {
		if fault.Is(a.Worktree.Err, inuse.Unknown) {
			return nil, a.Worktree.Err
		}
	}
	if err := inuse.Hidden(s.run.Dirs); err != nil && !p.mode.AskedFor() {
		s.run.Warn(fmt.Errorf("every worktree is kept, since %w", err))
	}
	if !p.dryRun {
		s.run.Leases.Sweep(ctx, s.run.Warn)
		s.saveTaskStates(ctx, found.Linked)
	}
	finished, end := s.observer.Reclaiming(found.Size())
	defer end()

	results := s.applyAll(ctx, p, found.Linked, finished)
	for _, lost := range found.Lost {
		result := s.applyToRecord(ctx, p, lost)
		finished(result)
		results = append(results, result)
	}
	return results, ctx.Err()
}

// mostEntriesAtOnce bounds the memory of a pass, which holds every entry of each worktree that it is at work on.
const mostEntriesAtOnce = 110_000

// applyAll works on several worktrees at once. Trims come first, since they make room for archives.
func (s *Service) applyAll(ctx context.Context, p pass, plans []reclaim.Assessment, finished func(Result)) []Result {
	workers := runtime.GOMAXPROCS(0) + 1 // one more, for the waits on git and the disk
	queue := slices.Clone(plans)
	if p.free > 0 {
		workers = 1
		slices.SortStableFunc(queue, func(a, b reclaim.Assessment) int {
			return policy.Worth(a.Worktree.Facts.Work) - policy.Worth(b.Worktree.Facts.Work)
		})
	}
	if p.free > 0 && p.dryRun {
		expectInTurn(queue, p.free)
	}
	var lock sync.Mutex
	var gain atomic.Int64 // below 0 while the archives have taken more than was deleted
	entries := semaphore.NewWeighted(mostEntriesAtOnce)
	byWorktree := map[git.Worktree]Result{}
	for _, action := range []policy.Action{policy.Trim, policy.Remove, policy.Keep} {
		var pool errgroup.Group
		pool.SetLimit(workers)
		for _, plan := range queue {
			if plan.Verdict.Action != action || ctx.Err() != nil {
				continue
			}
			weight := min(plan.Worktree.Entries, mostEntriesAtOnce)
			if err := entries.Acquire(ctx, weight); err != nil {
				continue // the pass was interrupted
			}
			pool.Go(func() error {
				defer entries.Release(weight)
				result := s.apply(ctx, p, plan, gain.Load())
				gain.Add(result.Gain())
				lock.Lock()
				defer lock.Unlock()
				byWorktree[plan.Worktree.Worktree] = result
				finished(result)
				return nil
			})
		}
		_ = pool.Wait() // failures are in the results
	}

	var results []Result
	for _, plan := range plans {
		if result, reached := byWorktree[plan.Worktree.Worktree]; reached {
			results = append(results, result)
		}
	}
	return results
}

func (s *Service) apply(ctx context.Context, p pass, plan reclaim.Assessment, freedSoFar int64) Result {
	if plan.Verdict.Action != policy.Keep && p.free > 0 && freedSoFar >= p.free {
		return resultOf(plan, reclaim.Result{Verdict: policy.KeepAsEnough()}, p.names)
	}
	if plan.Verdict.Action == policy.Keep || p.dryRun {
		return ExpectedResult(plan, p.names)
	}
	if p.wanted.UsesFacts() {
		failpoint.Reached("selected")
		plan.Selector = p.wanted.PicksByFacts
	}
	if p.automatic {
		return resultOf(plan, s.run.Engine.Apply(ctx, plan), p.names)
	}
	return s.ApplyNow(ctx, plan, p.names)
}

// ApplyNow acts on one plan, and logs a failure.
func (s *Service) ApplyNow(ctx context.Context, plan reclaim.Assessment, names scope.ShortNames) Result {
	done := s.run.Engine.Apply(ctx, plan)
	if done.Failure != nil && ctx.Err() == nil {
		s.run.Log.Write(ctx, plan.Event(state.Failure, done.Failure.Error()))
	}
	return resultOf(plan, done, names)
}

// applyToRecord deletes a record that has no worktree, if its verdict says so.
func (s *Service) applyToRecord(ctx context.Context, p pass, lost plan.LostRecord) Result {
	path := lookup.PathOfRecord(lost.Record)
	result := newResult(path, path, lost.Verdict)
	result.OnlyRecord = lost.Record.ID
	if lost.Verdict.Action != policy.Remove || p.dryRun {
		return result
	}
	if err := task.StoreOf(lost.Repo).Delete(lost.Record.ID); err != nil {
		result.Action = policy.Keep
		result.setFailure(err)
		return result
	}
	s.run.Log.Write(ctx, state.Event{
		Action:     state.Removed,
		Path:       text.OrNil(path),
		Repository: text.OrNil(lost.Repo.Path),
		Branch:     text.OrNil(string(lost.Record.Branch)),
		Reason:     string(lost.Verdict.Reason),
		Detail:     text.Raw(lost.Verdict.Detail),
	})
	return result
}

// saveTaskStates stores what the tracker said, which starts the waits of a task that has ended.
// An end in the future is moved to now, when it was first seen.
func (s *Service) saveTaskStates(ctx context.Context, assessed []reclaim.Assessment) {
	for _, a := range assessed {
		if a.Record == nil {
			continue
		}
		if time.Until(a.Record.Ended) > config.ClockSkew {
			s.run.Warn(s.run.UpdateRecord(ctx, a.Worktree.Repo, a.Record.ID, func(r *task.Record) { r.Ended = time.Now().UTC() }))
		}
		if answer := a.Record.UnsavedAnswer; answer != "" {
			s.run.Warn(s.run.UpdateRecord(ctx, a.Worktree.Repo, a.Record.ID, func(r *task.Record) { r.Follow(answer) }))
		}
	}
}
