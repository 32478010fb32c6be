package care

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/state"
)

// autoLock is held by the one automatic pass that may run.
const autoLock = "auto"

// CleanAutomatically runs a pass over each known repository, and the current one, whose interval is
// over. Nobody is watching, so what goes wrong is logged, and remembered for doctor.
// It recovers interrupted work only if a pass is due, since most runs end at "not due".
func (s *Service) CleanAutomatically(ctx context.Context, dryRun bool) (*PassResponse, error) {
	s.cwd = pathname.Real(".")
	if err := s.dirs.RefuseSudo(); err != nil {
		return nil, err
	}
	if !dryRun {
		// First of all, so that hooks stop starting us even if what follows fails.
		s.postponeHooks(s.hooksWait())
		lock, err := s.dirs.TryLock(autoLock)
		if errors.Is(err, state.ErrBusy) {
			return passNotRun("another automatic pass is running", dryRun, nil), nil
		}
		if err != nil && !errors.Is(err, syscall.ENOSPC) {
			return nil, err
		}
		defer lock.Release()
	}

	watch := new(obstacleWatch)
	stopWatching := s.watchWarnings(func(problem error) { watch.addError(state.SideWork, problem) })
	response, err := s.runAutomaticPass(ctx, watch, dryRun)
	stopWatching()
	switch {
	case dryRun:
	case ctx.Err() != nil:
		_ = s.dirs.Due().Clear() // so the next hook takes it up again; failing that, a later one
	default:
		watch.addError(state.WholePass, err)
		s.rememberObstacles(ctx, watch)
	}
	return response, err
}

func passNotRun(why string, dryRun bool, problems []error) *PassResponse {
	response := newPassResponse(nil, nil, dryRun)
	response.NotRun = why
	response.Outcome = OutcomeOf(problems...)
	return response
}

func (s *Service) runAutomaticPass(ctx context.Context, watch *obstacleWatch, dryRun bool) (*PassResponse, error) {
	if err := s.findGit(ctx); err != nil {
		return nil, err
	}
	if err := inuse.Hidden(s.dirs); err != nil {
		return nil, err
	}
	current, _ := git.LocateCurrent(ctx) // a bad config is reported just below
	known, problems, err := s.knownRepositories(ctx, current, byPasses)
	if err != nil {
		return nil, err
	}
	watch.listed = true
	for _, problem := range problems {
		watch.addError(state.Repository, problem)
	}
	if !dryRun {
		s.scheduleHooks(ctx, known, len(problems) == 0)
	}
	due := lists.Filter(known, s.isRepositoryDue)
	if len(due) == 0 && !s.areOtherArchivesDue(ctx) {
		const why = "no pass is due: see worktreeCare.passInterval and worktreeCare.autoCleanup"
		return passNotRun(why, dryRun, problems), nil
	}

	watch.worked = true
	if !dryRun {
		_ = s.dirs.Running().Hold() // the pass itself does not need it
		s.acting = true
		s.engine.Recover(ctx)
		s.renameEarlierRefs(ctx, due)
	}
	everything := scope{groups: known, all: true}
	old := s.archivesOlderBy(ctx, everything, time.Now(), policy.ShortestLife)
	archives := s.withExpiry(ctx, slices.Concat(old, s.trims(ctx, everything)))
	expired := s.expire(ctx, lists.Filter(archives, datedArchive.passesOn), dryRun)
	if !dryRun {
		s.sweepStores(ctx, everything)
	}
	results, slips, err := s.reclaimFrom(ctx, watch, due, dryRun)
	var shared []Sharing
	if !dryRun && ctx.Err() == nil {
		s.tidyStores(ctx, everything)
		shared = s.shareInPass(ctx, due)
		// Failing these misleads doctor, and nothing else.
		_ = s.dirs.Finished().Set(time.Now())
		_ = s.dirs.Running().Clear()
	}
	if err != nil {
		return nil, err
	}
	response := newPassResponse(results, expired, dryRun)
	response.Shared = shared
	response.Outcome = OutcomeOf(slices.Concat(problems, slips, failuresOf(results))...)
	return response, nil
}

// reclaimFrom is the pass itself. Slips are the misspelt keys in worktrees' own config.
func (s *Service) reclaimFrom(
	ctx context.Context, watch *obstacleWatch, due []inventory.Group, dryRun bool,
) (results []Result, slips []error, err error) {
	assessed, err := s.assessAll(ctx, due, policy.Pass, nil)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range assessed {
		if slip := misspeltIn(a.Worktree); slip != nil {
			slips = append(slips, slip)
			watch.addWorktree(a.Worktree, a.Verdict, slip)
		}
	}
	covered := lists.Filter(assessed, passesCover)
	reclaim.Weigh(covered)
	results, err = s.runPass(ctx, pass{dryRun: dryRun, automatic: true}, survey{linked: covered})
	if err != nil {
		return nil, nil, err
	}
	for i, result := range results {
		watch.addWorktree(covered[i].Worktree, result.verdict, result.Failure)
	}
	// Only now, so that a pass which dies or cannot look does not put off the next.
	if !dryRun {
		watch.visited = due
		s.startIntervals(lists.Filter(due, func(g inventory.Group) bool { return !noneReadable(g, assessed) }))
	}
	return results, slips, nil
}

// passesCover goes by the repository's config and by the worktree's own.
func passesCover(a reclaim.Assessment) bool {
	return policy.PassesOn(a.Worktree.Repo.Settings, a.Worktree.Settings)
}

// noneReadable reports whether a repository has worktrees, and none of them could be read.
func noneReadable(g inventory.Group, assessed []reclaim.Assessment) bool {
	failed := 0
	for _, a := range assessed {
		if a.Worktree.Repo.GitDir == g.Repo.GitDir && a.Worktree.Err != nil {
			failed++
		}
	}
	return failed > 0 && failed == len(g.Worktrees)
}
