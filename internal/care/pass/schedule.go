package pass

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/setup"
)

// longestHooksWait is the most that hooks wait, so that a change of config is noticed.
const longestHooksWait = 24 * time.Hour

// otherArchives stands for a repository in the stamp of the archives whose own is not known.
const otherArchives = ""

func (s *Service) isRepositoryDue(g inventory.Group) bool {
	folders := []string{g.Repo.Path}
	for _, w := range g.Worktrees {
		folders = append(folders, filepath.Dir(w.Path))
	}
	return s.isDue(g.Repo.GitDir, g.Repo.Settings, slices.Compact(folders))
}

func (s *Service) areOtherArchivesDue(ctx context.Context) bool {
	global := s.run.Global(ctx).Settings
	return s.isDue(otherArchives, global, []string{s.run.Dirs.Archives(global.ArchiveDir)})
}

func (s *Service) isDue(gitDir string, settings config.Settings, folders []string) bool {
	var pressures []config.Pressure
	for _, path := range folders {
		disk, _ := folder.DiskOf(path) // one that cannot be measured counts as empty
		pressures = append(pressures, s.planner.PressureOn(disk, settings))
	}
	return policy.PassDue(settings, pressures, time.Since(s.run.Dirs.Passed(gitDir).Time()))
}

// StartIntervals makes the repositories wait a whole interval for their next automatic pass.
func (s *Service) StartIntervals(groups []inventory.Group) {
	problems := []error{s.run.Dirs.Passed(otherArchives).Set(time.Now())}
	for _, g := range groups {
		problems = append(problems, s.run.Dirs.Passed(g.Repo.GitDir).Set(time.Now()))
	}
	s.run.Warn(errors.Join(problems...))
}

// ScheduleHooks tells the hooks to start us again after the shortest interval of any pressure, since they
// cannot measure the disk themselves. Unless every repository could be read, the wait can only shrink.
func (s *Service) ScheduleHooks(ctx context.Context, known []inventory.Group, allRead bool) {
	wait := longestHooksWait
	if !allRead {
		wait = s.hooksWait()
	}
	wait = min(wait, shortestInterval(s.run.Global(ctx).Settings))
	for _, g := range known {
		wait = min(wait, shortestInterval(g.Repo.Settings))
	}
	s.run.Warn(s.run.Dirs.Interval().Set(time.Unix(0, 0).Add(wait)))
	s.postponeHooks(wait)
}

func shortestInterval(settings config.Settings) time.Duration {
	return slices.Min(settings.PassInterval[:])
}

// hooksWait is what scheduleHooks last worked out, for a start that has not read the config.
func (s *Service) hooksWait() time.Duration {
	wait := s.run.Dirs.Interval().Time().Sub(time.Unix(0, 0))
	if wait < 0 || wait > longestHooksWait { // the stamp is not there, or was copied without its time
		return shortestInterval(config.Defaults())
	}
	return wait
}

// postponeHooks does nothing for the timer. That may be shut out of a repository which the hooks can read, as
// on macOS one in ~/Documents, and it comes so often that they would never be due.
func (s *Service) postponeHooks(wait time.Duration) {
	if s.run.Log.Trigger == setup.TimerTrigger {
		return
	}
	// The kernel stamps files by a coarser clock, which is up to a tick behind ours.
	now := time.Now().Add(-50 * time.Millisecond)
	problems := []error{s.run.Dirs.Last().Set(now)}
	problems = append(problems, s.run.Dirs.Now().Set(now))
	problems = append(problems, s.run.Dirs.Due().Set(now.Add(wait)))
	problems = append(problems, s.run.Dirs.Claim().Clear())
	s.run.Warn(errors.Join(problems...))
}
