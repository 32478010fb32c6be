package reclaim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/folder"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// AutoLock is held by the one automatic pass that may run.
const AutoLock = "auto"

// Report is what an automatic pass did.
type Report struct {
	Skipped  string // why it did nothing, or ""
	Results  []Result
	Expired  []archive.Dated
	Problems []error
}

// Auto runs a pass over each known repository, and current, whose interval is over. Nobody is
// watching, so what goes wrong is logged.
func (e *Engine) Auto(ctx context.Context, current string, p Pass) (r Report, err error) {
	e.Unasked = true
	if !p.DryRun {
		// First of all, so that hooks stop starting us even if what follows fails.
		e.Schedule(config.Defaults())
		lock, err := e.Dirs.TryLock(AutoLock)
		if errors.Is(err, state.ErrBusy) {
			return Report{Skipped: "another automatic pass is running"}, nil
		}
		if err != nil && !errors.Is(err, syscall.ENOSPC) {
			return r, err
		}
		defer lock.Release()
	}
	r, err = e.auto(ctx, current, p)
	switch {
	case p.DryRun:
	case ctx.Err() != nil:
		_ = e.Dirs.Due().Clear() // so the next hook takes it up again; failing that, a later one
	default:
		e.logProblems(ctx, append(slices.Clone(r.Problems), err))
	}
	return r, err
}

func (e *Engine) auto(ctx context.Context, current string, p Pass) (r Report, err error) {
	if _, err := git.Installed(ctx); err != nil {
		return r, err
	}
	global, err := config.Global(ctx)
	if err != nil {
		return r, err
	}
	known, problems, err := e.Known(ctx, current)
	if r.Problems = problems; err != nil {
		return r, err
	}
	settings := []config.Settings{global}
	var due []inventory.Group
	for _, g := range known {
		settings = append(settings, g.Repo.Settings)
		if e.isDue(g.Repo.GitDir, g.Repo.Settings, pathsOf(g)...) {
			due = append(due, g)
		}
	}
	if !p.DryRun {
		e.Schedule(settings...)
	}
	// The archives of repositories that are not known have an interval of their own.
	if len(due) == 0 && !e.isDue("", global, e.Dirs.Archives(global.ArchiveDir)) {
		r.Skipped = "no pass is due: see worktreeCare.passInterval and worktreeCare.autoCleanup"
		return r, nil
	}
	if !p.DryRun {
		_ = e.Dirs.Running().Hold() // the pass itself does not need it
		e.Recover(ctx)
	}
	r.Expired = e.autoExpired(ctx, e.Catalog(settings...))
	if !p.DryRun {
		r.Expired = e.Expire(ctx, r.Expired)
	}
	items, err := e.Survey(ctx, due, policy.Pass, nil)
	if err == nil {
		items = slices.DeleteFunc(items, func(it Item) bool {
			slip := config.Misspelt(it.Git.Config) // a worktree may have config of its own
			if slip != nil {
				r.Problems = append(r.Problems, fmt.Errorf("%s: %w", text.Tilde(it.Path), slip))
			}
			return slip != nil || !it.Settings.AutoCleanup
		})
		r.Results, err = e.Run(ctx, p, items)
	}
	if !p.DryRun && ctx.Err() == nil { // only now, so that a pass which dies does not put off the next
		e.StartIntervals(due)
		_, _ = e.Dirs.Finished().Set(time.Now()), e.Dirs.Running().Clear()
	}
	return r, err
}

func pathsOf(g inventory.Group) []string {
	paths := []string{g.Repo.Path}
	for _, w := range g.Worktrees {
		paths = append(paths, filepath.Dir(w.Path))
	}
	return slices.Compact(paths)
}

// isDue goes by the fullest of the disks that the paths are on.
func (e *Engine) isDue(gitDir string, s config.Settings, paths ...string) bool {
	wait := config.Never
	for _, path := range paths {
		disk, _ := folder.DiskOf(path)
		wait = min(wait, s.PassInterval.At(cmp.Or(e.Pressure, s.PressureAt(disk.UsedPercent))))
	}
	since := time.Since(e.Dirs.Passed(gitDir).Time())
	return s.AutoCleanup && wait != config.Never && (since >= wait || since < 0) // below 0, the clock was set back
}

// Schedule tells the hooks to start us again after the shortest interval of any pressure, since
// they cannot measure the disk themselves.
func (e *Engine) Schedule(settings ...config.Settings) {
	wait := 24 * time.Hour // at most, so that a change of config is noticed
	for _, s := range settings {
		wait = min(wait, slices.Min(s.PassInterval[:]))
	}
	// The kernel stamps files by a coarser clock, which is up to a tick behind ours.
	now := time.Now().Add(-50 * time.Millisecond)
	err := errors.Join(e.Dirs.Last().Set(now), e.Dirs.Now().Set(now), e.Dirs.Due().Set(now.Add(wait)), e.Dirs.Claim().Clear())
	if err != nil {
		e.Warn(err)
	}
}

// StartIntervals makes the repositories wait a whole interval for their next automatic pass.
func (e *Engine) StartIntervals(groups []inventory.Group) {
	err := e.Dirs.Passed("").Set(time.Now())
	for _, g := range groups {
		err = errors.Join(err, e.Dirs.Passed(g.Repo.GitDir).Set(time.Now()))
	}
	if err != nil {
		e.Warn(err)
	}
}

// autoExpired leaves out the archives of repositories that have automatic passes off.
func (e *Engine) autoExpired(ctx context.Context, catalog archive.Catalog) []archive.Dated {
	globallyOn := sync.OnceValue(func() bool {
		global, err := git.GlobalConfig(ctx)
		return err == nil && passesOn(global)
	})
	return slices.DeleteFunc(Expired(archive.Date(ctx, catalog.Archives)), func(d archive.Dated) bool {
		if d.Repo == nil {
			return !globallyOn()
		}
		return !passesOn(d.Repo.Config)
	})
}

func passesOn(c git.Config) bool {
	settings, err := config.Parse(c)
	return err == nil && settings.AutoCleanup && config.Misspelt(c) == nil
}

// logProblems notes each problem once a day, not each time that a hook asks.
func (e *Engine) logProblems(ctx context.Context, problems []error) {
	if problems = slices.DeleteFunc(problems, func(err error) bool { return err == nil }); len(problems) == 0 {
		return
	}
	events, _ := e.Dirs.Events()
	for _, problem := range problems {
		detail := text.Raw(problem.Error())
		if !slices.ContainsFunc(events, func(old state.Event) bool { return old.Detail == detail && time.Since(old.Time) < 24*time.Hour }) {
			e.log(ctx, state.Event{Action: state.Failure, Reason: fault.From(problem).Code, Detail: detail})
		}
	}
}
