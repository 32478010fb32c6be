package setup

import (
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// CheckUnreached reports why passes leave out repositories other than the one that is being checked.
func (d *Doctor) CheckUnreached(problems []error) {
	for _, problem := range problems {
		f := fault.From(problem)
		level := Problem
		if f.Kind == fault.KindUsage { // the config of another repository
			level = Advice
		}
		d.found("passes", level, f.Hint, "%s", problem)
	}
}

// CheckObstacles reports what passes remember, and what hinders them in the worktrees at hand.
func (d *Doctor) CheckObstacles(remembered, inWorktrees []state.Obstacle) {
	for _, o := range remembered {
		// The other checks read the config, the repositories and the registries as they are now.
		switch {
		case o.Reach == state.WholePass && o.Code != "config" && o.Code != inuse.Unknown:
			fix := fixThen(o, text.Command("clean", "--auto"))
			d.found("passes", Problem, fix, "automatic passes stop%s: %s", since(o), o.Detail)
		case o.Reach == state.SideWork:
			fix := fixThen(o, text.Command("clean", "--all"))
			d.found("passes", Advice, fix, "the last automatic pass met trouble: %s", o.Detail)
		}
	}
	for _, o := range inWorktrees {
		path := string(o.Path)
		level := Problem
		if o.Code == string(policy.Undeletable) {
			level = Advice
		}
		fix := string(o.Fix)
		if fix == "" || !o.Since.IsZero() { // only acting shows that it is over
			fix = fixThen(o, text.Command("clean", path))
		}
		d.found("worktrees", level, fix, "passes leave %s (%s)%s: %s", text.Tilde(path), o.Code, since(o), o.Detail)
	}
}

func fixThen(o state.Obstacle, command string) string {
	if o.Fix == "" {
		return "mend the cause, then: " + command
	}
	return string(o.Fix) + "; to try now: " + command
}

func since(o state.Obstacle) string {
	if o.Since.IsZero() {
		return ""
	}
	return ", first " + text.FormatDuration(time.Since(o.Since)) + " ago"
}
