package reclaim

import (
	"cmp"
	"slices"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/policy"
)

// FitBudget shortens the waits of as few worktrees as bring a repository within its budget, the longest idle
// first. Plans are all of that repository's worktrees, and have been weighed.
func FitBudget(plans []Assessment, budget config.Budget) {
	slices.SortFunc(plans, func(a, b Assessment) int {
		idleFirst := a.Worktree.Facts.LastActivity.Compare(b.Worktree.Facts.LastActivity)
		return cmp.Or(idleFirst, cmp.Compare(a.Worktree.Path, b.Worktree.Path))
	})
	// Weighing can show that taking one frees nothing, and then it is the turn of the next.
	for takeLongestIdle(plans, budget) {
		Weigh(plans)
	}
	if markNextToGo(plans, budget) {
		Weigh(plans)
	}
}

// takeLongestIdle reports whether it changed a plan.
func takeLongestIdle(plans []Assessment, budget config.Budget) (changed bool) {
	left := budgetUseAfter(plans)
	for i, a := range plans {
		overrun := policy.OverrunOf(budget, left.use)
		if !overrun.IsSet() {
			break
		}
		if a.Worktree.Facts.Overrun.IsSet() || a.Verdict.Action == policy.Remove {
			continue
		}
		tighter := a.withOverrun(overrun)
		tooBig := policy.OverrunOf(config.Budget{Size: budget.Size}, left.use).IsSet()
		switch {
		case tighter.Verdict.Action == policy.Remove:
		case tighter.Verdict.Action == policy.Trim && a.Verdict.Action == policy.Keep && tooBig:
			overrun.OnlyOutput = true
			tighter = a.withOverrun(overrun)
		default:
			continue
		}
		left.count(a, -1)
		left.count(tighter, +1)
		plans[i] = tighter
		changed = true
	}
	return changed
}

// markNextToGo is for a repository that stays over its budget. The worktrees that later passes will take for it
// get the short waits now, so that their dates are true. It reports whether there are any.
func markNextToGo(plans []Assessment, budget config.Budget) (changed bool) {
	left := budgetUseAfter(plans)
	overrun := policy.OverrunOf(budget, left.use)
	if !overrun.IsSet() {
		return false
	}
	var waiting []int
	due := make([]time.Time, len(plans))
	for i, a := range plans {
		due[i] = a.withOverrun(overrun).Forecast().Removal
		if a.Verdict.Action != policy.Remove && !due[i].IsZero() && !a.Worktree.Has(policy.Missing) {
			waiting = append(waiting, i)
		}
	}
	slices.SortStableFunc(waiting, func(i, j int) int { return due[i].Compare(due[j]) })
	for _, i := range waiting {
		overrun = policy.OverrunOf(budget, left.use)
		if !overrun.IsSet() {
			break
		}
		left.count(plans[i], -1)
		plans[i] = plans[i].withOverrun(overrun)
		changed = true
	}
	return changed
}

func (a Assessment) withOverrun(overrun policy.Overrun) Assessment {
	facts := a.Worktree.Facts
	if facts.Overrun == overrun {
		return a
	}
	facts.Overrun = overrun
	a.Worktree = a.Worktree.WithFacts(facts)
	return a.Under(a.Mode, a.Pressure)
}

// Forecast says where its waits lead.
func (a Assessment) Forecast() policy.Forecast { return a.Rules().Forecast(a.Worktree.Facts) }

// UseAfter returns what the worktrees will take of a budget once their verdicts are acted on.
func UseAfter(plans []Assessment) policy.Use { return budgetUseAfter(plans).use }

// budgetUse adds up what stays of worktrees. A shared block counts while any of them holds it.
type budgetUse struct {
	use     policy.Use
	holders map[uint64]int
}

func budgetUseAfter(plans []Assessment) *budgetUse {
	h := &budgetUse{holders: map[uint64]int{}}
	for _, a := range plans {
		h.count(a, +1)
	}
	return h
}

// count adds what the verdict leaves of a worktree or, with a sign of -1, takes it off again.
func (h *budgetUse) count(a Assessment, sign int) {
	if a.Verdict.Action == policy.Remove || a.Worktree.Has(policy.Missing) {
		return
	}
	h.use.Worktrees += sign
	for _, part := range a.PartsLeft() {
		h.use.Size += int64(sign) * part.Own
		for _, block := range part.Shared {
			before := h.holders[block.ID]
			h.holders[block.ID] += sign
			if before == 0 || h.holders[block.ID] == 0 {
				h.use.Size += int64(sign) * block.Bytes
			}
		}
	}
}
