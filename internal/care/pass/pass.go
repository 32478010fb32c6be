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

	"worktree-care/internal/catalog"
	"worktree-care/internal/config"
	"worktree-care/internal/document"
	"worktree-care/internal/failpoint"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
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
	scope  scope.Scope
	mode   policy.Mode
	dryRun bool
	wanted plan.Selection
	free   int64 // stop once this many bytes are freed; 0 for no limit
	// automatic is set if nobody watches. Such a pass logs a failure only the first time that it meets it.
	automatic bool

	expiring      []catalog.Dated // those of them whose time is up go first
	sweeps        bool            // the stores, before and after
	deduplicating []inventory.Group

	survey func() (plan.Survey, error)
	// problems returns what the command counts as one, besides the failures among the results.
	problems func([]Result) []error
}

// runPass serves clean, trim, remove and automatic passes alike.
func (s *Service) runPass(ctx context.Context, p pass) (*Response, error) {
	expired := s.archives.Expire(ctx, p.expiring, p.dryRun)
	if p.sweeps && !p.dryRun {
		s.archives.SweepStores(ctx, p.scope)
		defer s.archives.TidyStores(ctx, p.scope)
	}
	found, err := p.survey()
	if err != nil {
		return nil, err
	}
	results, err := s.act(ctx, p, found)
	if err != nil && len(results) == 0 {
		return nil, err
	}
	response := newResponse(results, expired, p.dryRun)
	response.Outcome = document.OutcomeOf(slices.Concat(p.problems(results), FailuresOf(results), []error{err})...)
	response.Scope = p.scope.Summary()
	if !p.dryRun {
		response.Shared = s.deduplicateInPass(ctx, p.deduplicating)
	}
	return response, nil
}

// act returns a result for each worktree that it came to, in the order of the survey.
func (s *Service) act(ctx context.Context, p pass, found plan.Survey) ([]Result, error) {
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
	names := scope.ShortNamesOf(p.scope.Groups)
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
		for _, a := range queue {
			if a.Verdict.Action != action || ctx.Err() != nil {
				continue
			}
			weight := min(a.Worktree.Entries, mostEntriesAtOnce)
			if err := entries.Acquire(ctx, weight); err != nil {
				continue // the pass was interrupted
			}
			pool.Go(func() error {
				defer entries.Release(weight)
				result := s.apply(ctx, p, a, names, gain.Load())
				gain.Add(result.Gain())
				lock.Lock()
				defer lock.Unlock()
				byWorktree[a.Worktree.Worktree] = result
				finished(result)
				return nil
			})
		}
		_ = pool.Wait() // failures are in the results
	}

	var results []Result
	for _, a := range plans {
		if result, reached := byWorktree[a.Worktree.Worktree]; reached {
			results = append(results, result)
		}
	}
	return results
}

func (s *Service) apply(
	ctx context.Context, p pass, a reclaim.Assessment, names scope.ShortNames, freedSoFar int64,
) Result {
	if a.Verdict.Action != policy.Keep && p.free > 0 && freedSoFar >= p.free {
		return resultOf(a, reclaim.Result{Verdict: policy.KeepAsEnough()}, names)
	}
	if a.Verdict.Action == policy.Keep || p.dryRun {
		return ExpectedResult(a, names)
	}
	if p.wanted.UsesFacts() {
		failpoint.Reached("selected")
		a.Selector = p.wanted.PicksByFacts
	}
	if p.automatic {
		return resultOf(a, s.run.Engine.Apply(ctx, a), names)
	}
	return s.ApplyNow(ctx, a, names)
}

// ApplyNow acts on one plan, and logs a failure.
func (s *Service) ApplyNow(ctx context.Context, a reclaim.Assessment, names scope.ShortNames) Result {
	done := s.run.Engine.Apply(ctx, a)
	if done.Failure != nil && ctx.Err() == nil {
		s.run.Log.Write(ctx, a.Event(state.Failure, done.Failure.Error()))
	}
	return resultOf(a, done, names)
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
			s.run.Warn(s.run.UpdateRecord(ctx, a.Worktree.Repo, a.Record.ID,
				func(r *task.Record) { r.Ended = time.Now().UTC() }))
		}
		if answer := a.Record.UnsavedAnswer; answer != "" {
			s.run.Warn(s.run.UpdateRecord(ctx, a.Worktree.Repo, a.Record.ID, func(r *task.Record) { r.Follow(answer) }))
		}
	}
}
