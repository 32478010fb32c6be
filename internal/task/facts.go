package task

import (
	"context"

	"worktree-care/internal/fault"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Join returns a worktree with the facts that its record adds, and the record as git shows it to be.
// Both are copies. The record may be nil, and with a nil tracker no ticket is asked about.
func Join(
	ctx context.Context, dirs state.Dirs, w *inventory.Worktree, stored *Managed, tracker *Tracker,
) (*inventory.Worktree, *Managed) {
	facts := w.Facts
	if stored == nil {
		facts.Task.Orphan = pathname.Within(w.Path, Home(dirs, w.Settings))
		return w.WithFacts(facts), nil
	}
	record := *stored
	record.reconcile(w, w.Repo.BranchOf(ctx, w.Worktree))

	var answer policy.TaskState
	var doubt error
	if tracker != nil && record.Tracked(w) {
		answer, doubt = tracker.Ask(ctx, w, string(record.Ticket))
		if doubt == nil && record.Follow(answer) {
			record.UnsavedAnswer = answer
		}
	}
	facts = record.addTo(facts)
	if doubt != nil {
		facts.Task.Doubt = doubt.Error()
	}
	facts.Task.Orphan = answer == UnknownTicket && !record.TaskState.Ended()
	return w.WithFacts(facts), &record
}

// FactsAlone is what the policy needs to know of a record that has no linked worktree.
func (m *Managed) FactsAlone() policy.Facts {
	facts := m.addTo(policy.Facts{})
	switch m.State {
	case Missing:
		return facts
	case Corrupt:
		return facts.With(policy.Unreadable, policy.Finding{Detail: m.Trouble, Next: m.Unusable().Hint})
	default:
		return facts.With(policy.Kept, policy.Finding{Detail: "it shares a checkout", Next: text.Command("finish", m.ID)})
	}
}

func (m *Managed) addTo(facts policy.Facts) policy.Facts {
	facts.Task = policy.TaskFacts{RecordID: m.ID, Corrupt: m.State == Corrupt, State: m.TaskState, Ended: m.Ended}
	facts.Task.BorrowsBranch = m.BorrowsBranch
	facts.Task.Adopted = m.Adopted
	orRemove := "`, or archive and remove it: " + text.Command("remove", "--force", m.ID)
	switch {
	case fault.Is(m.Err, state.NewerFormat):
		facts = facts.With(policy.Unreadable, policy.Finding{Detail: m.Trouble, Next: fault.From(m.Err).Hint})
	case m.Inconsistent():
		facts = facts.With(policy.Task, policy.Finding{
			Detail: string(m.State) + ": " + m.Trouble,
			Next:   "see how to repair it with `" + text.Command("recover", m.ID) + orRemove,
		})
	case !m.Owned && !m.Adopted:
		facts = facts.With(policy.Attached, policy.Finding{
			Detail: "only attached, so not ours to remove",
			Next:   "keep a copy with `" + text.Command("archive", m.ID) + orRemove,
		})
	}
	if m.State == Missing {
		return facts.With(policy.Missing, policy.Finding{
			Detail: m.Trouble,
			Next: "if it was moved, run `git worktree repair` in it; else " + m.Repair +
				"; or forget it: " + text.Command("remove", m.ID),
		})
	}
	if m.Trouble != "" && !m.Inconsistent() {
		facts.WorkDetail = "read-only, but changed: " + facts.WorkDetail
	}
	return facts
}
