package policy

import (
	"cmp"
	"fmt"

	"worktree-care/internal/config"
	"worktree-care/internal/text"
)

// Use is how much of its budget a repository takes.
type Use struct {
	Size      int64
	Worktrees int
}

// Overrun is the limit that a repository is over. The zero Overrun is for one that fits.
type Overrun struct {
	Key   string // in the config
	Limit string // such as "20 GiB" or "8 worktrees"
	// OnlyOutput is set for a worktree of which the budget needs only the build output.
	OnlyOutput bool
}

// IsSet reports whether a limit is passed.
func (o Overrun) IsSet() bool { return o.Key != "" }

func (o Overrun) String() string { return fmt.Sprintf("over the budget of %s (%s)", o.Limit, o.Key) }

// OverrunOf names the size first, since a trim helps with that too.
func OverrunOf(budget config.Budget, use Use) Overrun {
	switch {
	case budget.Size > 0 && use.Size > budget.Size:
		return Overrun{Key: "maxSize", Limit: text.Size(budget.Size)}
	case budget.Worktrees > 0 && use.Worktrees > budget.Worktrees:
		return Overrun{Key: "maxWorktrees", Limit: text.Count(budget.Worktrees, "worktree")}
	}
	return Overrun{}
}

// decideOverBudget is decidePresent with the waits of critical pressure.
func (r Rules) decideOverBudget(f Facts) Verdict {
	if f.Overrun.OnlyOutput {
		beforeATrim := []*config.Waits{&r.Settings.KeepRecent, &r.Settings.KeepBuildOutput, &r.Settings.KeepTaskOutput}
		for _, waits := range beforeATrim {
			critical := waits.At(config.Critical)
			*waits = config.Waits{critical, critical, critical}
		}
	} else {
		r.Pressure = config.Critical
	}
	verdict := r.withoutLoss(f, r.decidePresent(f))
	if verdict.Action != Keep || !verdict.Due.IsZero() {
		verdict.Brief = cmp.Or(verdict.Brief, verdict.Detail) + "; over budget"
		verdict.Detail += "; " + f.Overrun.String()
		verdict.Budget = f.Overrun.Key
		verdict.Next = "raise worktreeCare." + f.Overrun.Key + ", or remove other worktrees"
	}
	return verdict
}
