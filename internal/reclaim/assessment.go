package reclaim

import (
	"context"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Assessment is a worktree with its verdict. It is the plan that Apply is given.
type Assessment struct {
	Worktree *inventory.Worktree
	Record   *task.Managed // nil if it is not managed
	Mode     policy.Mode
	Pressure config.Pressure
	Verdict  policy.Verdict
	// Expected is for the worktree alone, until Weigh gives it its share of a pass.
	Expected Estimate
	// Picked is set if the user chose it from a list, as it was then.
	Picked bool
	// Selector is set if flags chose it by its facts, which it must still fit when its turn comes.
	Selector func(Assessment) bool
}

// Assess asks the policy about a worktree.
func Assess(w *inventory.Worktree, record *task.Managed, mode policy.Mode, pressure config.Pressure) Assessment {
	a := Assessment{Worktree: w, Record: record, Mode: mode, Pressure: pressure}
	a.Verdict = a.Rules().Decide(w.Facts)
	a.Expected = Expect([]Assessment{a})
	return a
}

// Rules are those that gave the verdict, as of now.
func (a Assessment) Rules() policy.Rules {
	return policy.Rules{Settings: a.Worktree.Settings, Pressure: a.Pressure, Mode: a.Mode, Now: time.Now()}
}

// Under assesses the same facts for another mode or pressure.
func (a Assessment) Under(mode policy.Mode, pressure config.Pressure) Assessment {
	return Assess(a.Worktree, a.Record, mode, pressure)
}

// Reclaimable is what acting on the verdict would free.
func (a Assessment) Reclaimable() int64 { return a.Expected.Gain() }

// Event starts a line of the log about the worktree.
func (a Assessment) Event(kind state.EventKind, detail string) state.Event {
	return state.Event{
		Action:     kind,
		Path:       text.OrNil(a.Worktree.Path),
		Repository: text.OrNil(a.Worktree.Repo.Path),
		Branch:     text.OrNil(a.Worktree.Head.Branch),
		Reason:     string(a.Verdict.Reason),
		Detail:     text.Raw(detail),
	}
}

// reassess reads the facts again and decides again. Nothing is deleted on an older answer.
func (e *Engine) reassess(ctx context.Context, plan Assessment) (Assessment, error) {
	now, err := e.inspector.Inspect(ctx, plan.Worktree.Repo.GitDir, plan.Worktree.Worktree, plan.Mode)
	if err != nil {
		return plan, err
	}
	// The plan's pressure holds for the whole pass, which lowers the measured one as it goes.
	// Its loss, its linked folders and its overrun hold too, since they were weighed with the other worktrees.
	now = now.Under(plan.Mode, plan.Pressure).withLoss(plan.Worktree.Facts.Loss)
	now = now.withLinked(plan.Worktree.Facts.Linked.Folders)
	now = now.withOverrun(plan.Worktree.Facts.Overrun)
	now = now.WithStop(plan.Worktree.Facts.StopAsked)
	if plan.Picked {
		now.Picked = true
		now.Verdict = now.Rules().DecidePicked(plan.Worktree.Facts, now.Worktree.Facts)
	}
	if plan.Selector != nil && now.Verdict.Action != policy.Keep && !plan.Selector(now) {
		now.Verdict = policy.KeepAsDeselected()
	}
	return now, nil
}

// reassessAfterOwnChange is for a removal that goes on after we, or preRemove, have written in the
// worktree. It returns a guardError if the worktree may no longer go.
func (e *Engine) reassessAfterOwnChange(ctx context.Context, before Assessment) (Assessment, error) {
	after, err := e.inspector.Inspect(ctx, before.Worktree.Repo.GitDir, before.Worktree.Worktree, before.Mode)
	if err != nil {
		return before, err
	}
	after.Pressure = before.Pressure
	after = after.WithStop(before.Worktree.Facts.StopAsked).withLinked(before.Worktree.Facts.Linked.Folders)
	verdict := after.Rules().DecideAfterOwnChange(before.Worktree.Facts, after.Worktree.Facts)
	if verdict.Action != policy.Remove {
		return after, guardError{policy.KeepBecause(verdict.Reason, verdict.Finding)}
	}
	after.Verdict = before.Verdict
	return after, nil
}
