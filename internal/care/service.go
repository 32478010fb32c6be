// Package care has a method for each command, from a request to a response, and a file for each use
// case. It resolves names, gathers the facts, asks policy, and has reclaim act. Its responses are the
// JSON documents; their fields that are tagged "-" are only for the text that people read.
package care

import (
	"context"
	"fmt"
	"sync"

	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Options are what every command can be told.
type Options struct {
	Trigger  string          // who asked, for the log
	Pressure config.Pressure // in place of the measured one, if set
	Observer Observer
}

// Service serves one command.
type Service struct {
	dirs     state.Dirs
	observer Observer
	pressure config.Pressure
	log      state.Logger
	engine   *reclaim.Engine
	leases   inuse.Leases
	tracker  task.Tracker

	gitVersion git.Version
	// cwd is set by commands that change things. It counts as in use, so that no worktree is pulled
	// from under the command that stands in it.
	cwd string
	// acting is set by those commands too, unless theirs is a dry run.
	acting bool
	// watcher, if set, gets each warning too.
	watcher func(error)

	globalOnce sync.Once
	global     globalConfig
}

// New makes a Service. It reads and writes nothing yet.
func New(options Options) (*Service, error) {
	dirs, err := state.FindDirs()
	if err != nil {
		return nil, err
	}
	s := &Service{dirs: dirs, observer: options.Observer, pressure: options.Pressure, leases: inuse.Leases{Dirs: dirs}}
	s.setTrigger(options.Trigger)
	return s, nil
}

func (s *Service) setTrigger(trigger string) {
	s.log = state.Logger{Dirs: s.dirs, Trigger: trigger, Run: "run_" + state.RandomHex(12), Warn: s.warn}
	s.engine = reclaim.New(s.dirs, s.log, inspector{s}, s.warn)
}

// warn does nothing with a nil problem.
func (s *Service) warn(problem error) {
	if problem == nil {
		return
	}
	if s.watcher != nil {
		s.watcher(problem)
	}
	s.observer.Warn(problem)
}

// watchWarnings is for work whose output nobody reads.
func (s *Service) watchWarnings(watcher func(error)) (stop func()) {
	s.watcher = watcher
	return func() { s.watcher = nil }
}

// beginLooking starts a command that changes nothing, and so does not even recover interrupted work.
func (s *Service) beginLooking(ctx context.Context) error {
	if err := s.findGit(ctx); err != nil {
		return err
	}
	for _, path := range s.engine.Unfinished() {
		const note = "work on %s is under way or was interrupted; if so, `%s` settles it"
		s.observer.Note(fmt.Sprintf(note, text.Tilde(path), text.Command("clean")))
	}
	return nil
}

// beginActing starts a command that changes things, by recovering what killed commands left.
func (s *Service) beginActing(ctx context.Context) error {
	s.cwd = pathname.Real(".")
	if err := s.findGit(ctx); err != nil {
		return err
	}
	if err := s.dirs.RefuseSudo(); err != nil {
		return err
	}
	if err := state.RefuseRoot(inventory.GitDirAt(git.CheckoutOf(s.cwd))); err != nil {
		return err
	}
	s.acting = true
	s.engine.Recover(ctx)
	s.warn(setup.Refresh(s.dirs))
	return nil
}

// beginActingUnless is beginActing for a command that has --dry-run.
func (s *Service) beginActingUnless(ctx context.Context, dryRun bool) error {
	if !dryRun {
		return s.beginActing(ctx)
	}
	s.cwd = pathname.Real(".")
	return s.beginLooking(ctx)
}

func (s *Service) findGit(ctx context.Context) (err error) {
	s.gitVersion, err = git.Installed(ctx)
	return err
}

// globalConfig is the config that applies outside any repository.
type globalConfig struct {
	raw      git.Config
	settings config.Settings // the defaults, if there is an error
	err      error
}

// globalConfig asks git only once.
func (s *Service) globalConfig(ctx context.Context) globalConfig {
	s.globalOnce.Do(func() {
		g := &s.global
		g.settings = config.Defaults()
		g.raw, g.err = git.GlobalConfig(ctx)
		if g.err == nil {
			g.settings, g.err = config.Parse(g.raw)
		}
	})
	return s.global
}

// usage is the error for flags or arguments that do not fit the command.
func usage(command, format string, args ...any) error {
	return fault.Usage("usage", format, args...).Next("see %s -h", text.Command(command))
}

func (s *Service) updateRecord(
	ctx context.Context,
	repo *inventory.Repository,
	id string,
	change func(*task.Record),
) error {
	return task.StoreOf(repo).Update(ctx, s.dirs, id, change)
}
