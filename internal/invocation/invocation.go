// Package invocation is what all the work of one run of the program shares: its folders, its log, its engine, and where
// its warnings go.
package invocation

import (
	"context"
	"fmt"
	"sync"

	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/inventory/search"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Observer shows warnings and progress.
type Observer interface {
	// Warn is for trouble that does not stop the work. Any goroutine may call it.
	Warn(problem error)
	Note(message string)
	// UseColor passes on git's color.ui, once the config is read.
	UseColor(setting string)
	// Busy is for one long piece of work, such as "Restoring".
	Busy(doing, path string) (end func())
}

// Invocation is one run of a command.
type Invocation struct {
	Dirs     state.Dirs
	Observer Observer
	Pressure config.Pressure // in place of the measured one, if set
	Log      *state.Logger
	Engine   *reclaim.Engine
	Leases   inuse.Leases

	GitVersion git.Version
	// Cwd is set by commands that change things. It counts as in use, so that no worktree is pulled
	// from under the command that stands in it.
	Cwd string
	// Acting is set by those commands too, unless theirs is a dry run.
	Acting bool

	watcher    func(error) // if set, it gets each warning too
	globalOnce sync.Once
	global     GlobalConfig
}

// New leaves the Engine to the caller, since that needs the packages above. The trigger is who asked, for the log.
func New(trigger string, pressure config.Pressure, observer Observer) (*Invocation, error) {
	dirs, err := state.FindDirs()
	if err != nil {
		return nil, err
	}
	s := &Invocation{Dirs: dirs, Observer: observer, Pressure: pressure, Leases: inuse.Leases{Dirs: dirs}}
	s.Log = &state.Logger{Dirs: dirs, Trigger: trigger, Run: "run_" + state.RandomHex(12), Warn: s.Warn}
	return s, nil
}

// Warn does nothing with a nil problem.
func (s *Invocation) Warn(problem error) {
	if problem == nil {
		return
	}
	if s.watcher != nil {
		s.watcher(problem)
	}
	s.Observer.Warn(problem)
}

// WatchWarnings is for work whose output nobody reads.
func (s *Invocation) WatchWarnings(watcher func(error)) (stop func()) {
	s.watcher = watcher
	return func() { s.watcher = nil }
}

// BeginLooking starts a command that changes nothing, and so does not even recover interrupted work.
func (s *Invocation) BeginLooking(ctx context.Context) error {
	if err := s.FindGit(ctx); err != nil {
		return err
	}
	for _, path := range s.Engine.Unfinished() {
		const note = "work on %s is under way or was interrupted; if so, `%s` settles it"
		s.Observer.Note(fmt.Sprintf(note, text.Tilde(path), text.Command("clean")))
	}
	return nil
}

// BeginActing starts a command that changes things, by recovering what killed commands left.
func (s *Invocation) BeginActing(ctx context.Context) error {
	s.Cwd = pathname.Real(".")
	if err := s.FindGit(ctx); err != nil {
		return err
	}
	if err := s.Dirs.RefuseSudo(); err != nil {
		return err
	}
	if err := state.RefuseRoot(search.GitDirAt(git.CheckoutOf(s.Cwd))); err != nil {
		return err
	}
	s.Acting = true
	s.Engine.Recover(ctx)
	s.Warn(setup.Refresh(s.Dirs))
	return nil
}

// BeginActingUnless is beginActing for a command that has --dry-run.
func (s *Invocation) BeginActingUnless(ctx context.Context, dryRun bool) error {
	if !dryRun {
		return s.BeginActing(ctx)
	}
	s.Cwd = pathname.Real(".")
	return s.BeginLooking(ctx)
}

// FindGit makes sure that there is a git, and that it is new enough.
func (s *Invocation) FindGit(ctx context.Context) (err error) {
	s.GitVersion, err = git.Installed(ctx)
	return err
}

// GlobalConfig is the config that applies outside any repository.
type GlobalConfig struct {
	Raw      git.Config
	Settings config.Settings // the defaults, if there is an error
	Err      error
}

// Global asks git only once.
func (s *Invocation) Global(ctx context.Context) GlobalConfig {
	s.globalOnce.Do(func() {
		g := &s.global
		g.Settings = config.Defaults()
		g.Raw, g.Err = git.GlobalConfig(ctx)
		if g.Err == nil {
			g.Settings, g.Err = config.Parse(g.Raw)
		}
	})
	return s.global
}

// Usage is the error for flags or arguments that do not fit the command.
func Usage(command, format string, args ...any) error {
	return fault.Usage("usage", format, args...).Next("see %s -h", text.Command(command))
}

// UpdateRecord changes the record of a managed worktree, under its lock.
func (s *Invocation) UpdateRecord(
	ctx context.Context,
	repo *inventory.Repository,
	id string,
	change func(*task.Record),
) error {
	return task.StoreOf(repo).Update(ctx, s.Dirs, id, change)
}
