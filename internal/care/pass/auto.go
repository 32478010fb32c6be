package pass

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"worktree-care/internal/catalog"
	"worktree-care/internal/document"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/state"
)

// AutoLock is held by the one automatic pass that may run.
const AutoLock = "auto"

// CleanAutomatically runs a pass over each known repository, and the current one, whose interval is
// over. Nobody is watching, so what goes wrong is logged, and remembered for doctor.
// It recovers interrupted work only if a pass is due, since most runs end at "not due".
func (s *Service) CleanAutomatically(ctx context.Context, dryRun bool) (*Response, error) {
	s.run.Cwd = pathname.Real(".")
	if err := s.run.Dirs.RefuseSudo(); err != nil {
		return nil, err
	}
	if !dryRun {
		// First of all, so that hooks stop starting us even if what follows fails.
		s.postponeHooks(s.hooksWait())
		lock, err := s.run.Dirs.TryLock(AutoLock)
		if errors.Is(err, state.ErrBusy) {
			return passNotRun("another automatic pass is running", dryRun, nil), nil
		}
		if err != nil && !errors.Is(err, syscall.ENOSPC) {
			return nil, err
		}
		defer lock.Release()
	}

	watch := new(obstacleWatch)
	stopWatching := s.run.WatchWarnings(func(problem error) { watch.addError(state.SideWork, problem) })
	response, err := s.runAutomaticPass(ctx, watch, dryRun)
	stopWatching()
	switch {
	case dryRun:
	case ctx.Err() != nil:
		_ = s.run.Dirs.Due().Clear() // so the next hook takes it up again; failing that, a later one
	default:
		watch.addError(state.WholePass, err)
		s.rememberObstacles(ctx, watch)
	}
	return response, err
}

func passNotRun(why string, dryRun bool, problems []error) *Response {
	response := newResponse(nil, nil, dryRun)
	response.NotRun = why
	response.Outcome = document.OutcomeOf(problems...)
	return response
}

func (s *Service) runAutomaticPass(ctx context.Context, watch *obstacleWatch, dryRun bool) (*Response, error) {
	if err := s.run.FindGit(ctx); err != nil {
		return nil, err
	}
	if err := inuse.Hidden(s.run.Dirs); err != nil {
		return nil, err
	}
	current, _ := git.LocateCurrent(ctx) // a bad config is reported just below
	known, problems, err := s.scopes.KnownRepositories(ctx, current, scope.ByPasses)
	if err != nil {
		return nil, err
	}
	watch.listed = true
	for _, problem := range problems {
		watch.addError(state.Repository, problem)
	}
	if !dryRun {
		s.ScheduleHooks(ctx, known, len(problems) == 0)
	}
	due := lists.Filter(known, s.isRepositoryDue)
	if len(due) == 0 && !s.areOtherArchivesDue(ctx) {
		const why = "no pass is due: see worktreeCare.passInterval and worktreeCare.autoCleanup"
		return passNotRun(why, dryRun, problems), nil
	}

	watch.worked = true
	if !dryRun {
		_ = s.run.Dirs.Running().Hold() // the pass itself does not need it
		s.run.Acting = true
		s.run.Engine.Recover(ctx)
		s.scopes.RenameEarlierRefs(ctx, due)
	}
	response, err := s.passOver(ctx, watch, scope.Scope{Groups: known, All: true, Problems: problems}, due, dryRun)
	if !dryRun && ctx.Err() == nil {
		// Failing these misleads doctor, and nothing else.
		_ = s.run.Dirs.Finished().Set(time.Now())
		_ = s.run.Dirs.Running().Clear()
	}
	return response, err
}

// passOver expires the archives of all known repositories, and acts on the worktrees of those that are due.
func (s *Service) passOver(
	ctx context.Context, watch *obstacleWatch, known scope.Scope, due []inventory.Group, dryRun bool,
) (*Response, error) {
	old := s.archives.ArchivesOlderBy(ctx, known, time.Now(), policy.ShortestLife)
	archives := s.archives.WithExpiry(ctx, slices.Concat(old, s.archives.Trims(ctx, known)))
	p := pass{scope: known, dryRun: dryRun, automatic: true, sweeps: true, deduplicating: due}
	p.expiring = lists.Filter(archives, catalog.Dated.PassesOn)
	var assessed, covered []reclaim.Assessment
	var slips []error // the misspelt keys in worktrees' own config
	p.survey = func() (found plan.Survey, err error) {
		assessed, err = s.planner.AssessAll(ctx, due, policy.Pass, nil)
		slips = watch.addSlips(assessed)
		covered = lists.Filter(assessed, PassesCover)
		reclaim.Weigh(covered)
		return plan.Survey{Linked: covered}, err
	}
	p.problems = func([]Result) []error { return slices.Concat(known.Problems, slips) }
	response, err := s.runPass(ctx, p)
	if err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	for i, result := range response.Results {
		watch.addWorktree(covered[i].Worktree, result.verdict, result.Failure)
	}
	// Only now, so that a pass which dies or cannot look does not put off the next.
	if !dryRun {
		watch.visited = due
		s.StartIntervals(lists.Filter(due, func(g inventory.Group) bool { return !noneReadable(g, assessed) }))
	}
	return response, nil
}

// PassesCover goes by the repository's config and by the worktree's own.
func PassesCover(a reclaim.Assessment) bool {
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
