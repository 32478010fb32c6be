package reclaim

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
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
		e.postpone(e.hooksWait())
		lock, err := e.Dirs.TryLock(AutoLock)
		if errors.Is(err, state.ErrBusy) {
			return Report{Skipped: "another automatic pass is running"}, nil
		}
		if err != nil && !errors.Is(err, syscall.ENOSPC) {
			return r, err
		}
		defer lock.Release()
	}
	seen := new(watch)
	warn := e.Warn
	e.Warn = func(problem error) {
		seen.addError(state.SideWork, problem)
		warn(problem)
	}
	r, err = e.auto(ctx, current, p, seen)
	e.Warn = warn
	switch {
	case p.DryRun:
	case ctx.Err() != nil:
		_ = e.Dirs.Due().Clear() // so the next hook takes it up again; failing that, a later one
	default:
		seen.addError(state.WholePass, err)
		e.remember(ctx, seen)
	}
	return r, err
}

func (e *Engine) auto(ctx context.Context, current string, p Pass, seen *watch) (r Report, err error) {
	if _, err := git.Installed(ctx); err != nil {
		return r, err
	}
	if err := inuse.Hidden(e.Dirs); err != nil {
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
	seen.listed = true
	for _, problem := range problems {
		seen.addError(state.Repository, problem)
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
		e.Schedule(len(problems) == 0, settings...)
	}
	// The archives of repositories that are not known have an interval of their own.
	if len(due) == 0 && !e.isDue("", global, e.Dirs.Archives(global.ArchiveDir)) {
		r.Skipped = "no pass is due: see worktreeCare.passInterval and worktreeCare.autoCleanup"
		return r, nil
	}
	seen.worked = true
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
			slip := misspeltIn(it)
			if slip != nil {
				r.Problems = append(r.Problems, slip)
				seen.addResult(Result{Item: it, Failure: slip})
			}
			return slip != nil || !it.Settings.AutoCleanup
		})
		r.Results, err = e.Run(ctx, p, items)
	}
	for _, result := range r.Results {
		seen.addResult(result)
	}
	if p.DryRun || ctx.Err() != nil {
		return r, err
	}
	if err == nil { // only now, so that a pass which dies or cannot look does not put off the next
		seen.visited = due
		e.StartIntervals(slices.DeleteFunc(slices.Clone(due), func(g inventory.Group) bool { return unread(g, items) }))
	}
	// Failing these misleads doctor, and nothing else.
	_ = e.Dirs.Finished().Set(time.Now())
	_ = e.Dirs.Running().Clear()
	return r, err
}

// unread reports whether a repository has worktrees, and none of them could be read.
func unread(g inventory.Group, items []Item) bool {
	failed := 0
	for _, it := range items {
		if it.Repo.GitDir == g.Repo.GitDir && it.Err != nil {
			failed++
		}
	}
	return failed > 0 && failed == len(g.Worktrees)
}

func pathsOf(g inventory.Group) []string {
	paths := []string{g.Repo.Path}
	for _, w := range g.Worktrees {
		paths = append(paths, filepath.Dir(w.Path))
	}
	return slices.Compact(paths)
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
