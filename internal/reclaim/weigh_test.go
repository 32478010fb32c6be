package reclaim

import (
	"testing"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
)

const mib = 1 << 20

// idleWorktree has pushed work, and data of that size.
func idleWorktree(path string, idle time.Duration, data inventory.SizeClass) Assessment {
	w := &inventory.Worktree{Worktree: git.Worktree{Path: path, Admin: path}, Settings: config.Defaults()}
	w.Footprint.Data = data
	w.Facts = policy.Facts{Path: path, Work: policy.Pushed, LastActivity: time.Now().Add(-idle), Findings: policy.Findings{}}
	return Assess(w, nil, policy.Pass, config.Normal)
}

func TestWeigh(t *testing.T) {
	const old, fresh = 1000 * time.Hour, time.Minute
	linked := func(owners uint32) inventory.SizeClass {
		return inventory.SizeClass{Own: mib, Shared: []inventory.Block{{ID: 1, Bytes: 8 * mib, Owners: owners, Held: 1}}}
	}
	stored := func(own int64) inventory.SizeClass {
		return inventory.SizeClass{Own: own * mib, Pieces: []inventory.PieceSample{{ID: 1, Bytes: 6 * mib}}}
	}
	for name, c := range map[string]struct {
		data      inventory.SizeClass
		otherIdle time.Duration
		action    policy.Action
		gain      int64
	}{
		"a link that goes in the same pass": {linked(2), old, policy.Remove, 5 * mib},
		"a link that stays":                 {linked(2), fresh, policy.Remove, mib},
		"a link elsewhere":                  {linked(3), old, policy.Remove, mib},
		"a piece that both store":           {stored(10), old, policy.Remove, 7 * mib},
		"a piece of its own":                {stored(10), fresh, policy.Remove, 4 * mib},
		"an archive that costs more":        {stored(1), fresh, policy.Keep, 0},
	} {
		plans := []Assessment{idleWorktree("/a", old, c.data), idleWorktree("/b", c.otherIdle, c.data)}
		Weigh(plans)
		if got := plans[0]; got.Verdict.Action != c.action || got.Reclaimable() != c.gain {
			t.Errorf("%s: got %s, which frees %d", name, got.Verdict.Action, got.Reclaimable())
		}
	}
}

func TestFitBudgetTakesTheLongestIdleAndNoMore(t *testing.T) {
	for budget, want := range map[config.Budget]string{
		{Worktrees: 3}:   "",
		{Worktrees: 2}:   "/oldest",
		{Size: 15 * mib}: "/oldest/older",
		{Size: 1}:        "/oldest/older",
	} {
		data := inventory.SizeClass{Own: 10 * mib}
		plans := []Assessment{
			idleWorktree("/in-use", time.Minute, data), idleWorktree("/older", 40*time.Hour, data),
			idleWorktree("/oldest", 50*time.Hour, data),
		}
		Weigh(plans)
		FitBudget(plans, budget)
		got := ""
		for _, a := range plans {
			if a.Verdict.Action == policy.Remove {
				got += a.Worktree.Path
			}
		}
		if got != want {
			t.Errorf("%+v: got %q, want %q", budget, got, want)
		}
	}
}
