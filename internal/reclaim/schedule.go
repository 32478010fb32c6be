package reclaim

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/folder"
	"worktree-care/internal/inventory"
)

// longestWait is the most that hooks wait, so that a change of config is noticed.
const longestWait = 24 * time.Hour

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

// Schedule tells the hooks to start us again after the shortest interval of any pressure, since they
// cannot measure the disk themselves. Unless the settings are those of every repository, the wait can only shrink.
func (e *Engine) Schedule(complete bool, settings ...config.Settings) {
	wait := longestWait
	if !complete {
		wait = e.hooksWait()
	}
	for _, s := range settings {
		wait = min(wait, slices.Min(s.PassInterval[:]))
	}
	if err := e.Dirs.Interval().Set(time.Unix(0, 0).Add(wait)); err != nil {
		e.Warn(err)
	}
	e.postpone(wait)
}

// hooksWait is what Schedule last worked out, for a start that has not read the config.
func (e *Engine) hooksWait() time.Duration {
	wait := e.Dirs.Interval().Time().Sub(time.Unix(0, 0))
	if wait < 0 || wait > longestWait { // the stamp is not there, or was copied without its time
		defaults := config.Defaults()
		return slices.Min(defaults.PassInterval[:])
	}
	return wait
}

func (e *Engine) postpone(wait time.Duration) {
	// The kernel stamps files by a coarser clock, which is up to a tick behind ours.
	now := time.Now().Add(-50 * time.Millisecond)
	problems := []error{e.Dirs.Last().Set(now)}
	problems = append(problems, e.Dirs.Now().Set(now))
	problems = append(problems, e.Dirs.Due().Set(now.Add(wait)))
	problems = append(problems, e.Dirs.Claim().Clear())
	if err := errors.Join(problems...); err != nil {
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
