package setup

import (
	"maps"
	"slices"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// CheckPasses looks at the last automatic pass. Running says whether one holds the lock now,
// and unfinished has the worktrees with an entry in the journal, each with what that waits for, if anything.
func (d *Doctor) CheckPasses(running bool, unfinished map[string]error) {
	runPass := text.Command("clean", "--auto")
	started := d.Dirs.Running().Time()
	if !started.IsZero() && !running {
		d.report("passes", Problem, runPass, "the pass that began %s did not finish", ago(started))
	}
	claimed := d.Dirs.Claim().Time()
	if !claimed.IsZero() && time.Since(claimed) > time.Minute {
		d.report("passes", Problem, runPass, "a hook asked for a pass %s, and the program did not start", ago(claimed))
	}
	for _, path := range slices.Sorted(maps.Keys(unfinished)) {
		if unfinished[path] != nil {
			d.reportError("passes", unfinished[path])
			continue
		}
		fix := text.Command("clean")
		d.report("passes", Problem, fix, "work on %s is under way or was interrupted", text.Tilde(path))
	}
	_, err := d.Dirs.Events()
	d.reportError("passes", err)

	finished := d.Dirs.Finished().Time()
	if finished.IsZero() {
		d.okIfSilent("passes", "no automatic pass has run yet")
	} else {
		d.okIfSilent("passes", "the last automatic pass ended %s", ago(finished))
	}
}

// CheckUnreached reports why passes leave out repositories other than the one that is being checked.
func (d *Doctor) CheckUnreached(problems []error) {
	for _, problem := range problems {
		described := fault.From(problem)
		level := Problem
		if described.Kind == fault.KindUsage { // the config of another repository
			level = Advice
		}
		d.report("passes", level, described.Hint, "%s", problem)
	}
}

// CheckObstacles reports the obstacles that earlier passes noted, and those in the worktrees being checked.
func (d *Doctor) CheckObstacles(remembered, inWorktrees []state.Obstacle) {
	for _, obstacle := range remembered {
		d.reportPassObstacle(obstacle)
	}
	for _, obstacle := range inWorktrees {
		d.reportWorktreeObstacle(obstacle)
	}
}

func (d *Doctor) reportPassObstacle(obstacle state.Obstacle) {
	switch obstacle.Reach {
	case state.WholePass:
		// Other checks look at the config and at what is in use as they are now.
		if obstacle.Code == "config" || obstacle.Code == inuse.Unknown {
			return
		}
		fix := fixAndRetry(obstacle, text.Command("clean", "--auto"))
		d.report("passes", Problem, fix, "automatic passes stop%s: %s", firstSeen(obstacle), obstacle.Detail)
	case state.SideWork:
		fix := fixAndRetry(obstacle, text.Command("clean", "--all"))
		d.report("passes", Advice, fix, "the last automatic pass met trouble: %s", obstacle.Detail)
	}
}

func (d *Doctor) reportWorktreeObstacle(obstacle state.Obstacle) {
	path := string(obstacle.Path)
	level := Problem
	if obstacle.Code == string(policy.Undeletable) {
		level = Advice
	}
	fix := string(obstacle.Fix)
	// An obstacle that a pass has noted is reported until an attempt succeeds.
	if fix == "" || !obstacle.Since.IsZero() {
		fix = fixAndRetry(obstacle, text.Command("clean", path))
	}
	d.report("worktrees", level, fix, "passes leave %s (%s)%s: %s",
		text.Tilde(path), obstacle.Code, firstSeen(obstacle), obstacle.Detail)
}

func fixAndRetry(obstacle state.Obstacle, retry string) string {
	if obstacle.Fix == "" {
		return "mend the cause, then: " + retry
	}
	return string(obstacle.Fix) + "; to try now: " + retry
}

// firstSeen returns a clause for a message, or "" if no pass has met the obstacle.
func firstSeen(obstacle state.Obstacle) string {
	if obstacle.Since.IsZero() {
		return ""
	}
	return ", first " + ago(obstacle.Since)
}

func ago(moment time.Time) string {
	return text.FormatDuration(time.Since(moment)) + " ago"
}
