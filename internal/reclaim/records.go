package reclaim

import (
	"cmp"
	"context"
	"strings"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// withRecord joins a worktree with its record, which may be nil, and with what the tracker says of its ticket.
func (e *Engine) withRecord(ctx context.Context, w *inventory.Worktree, record *task.Managed, mode policy.Mode) Item {
	it := Item{Worktree: w, Record: record}
	var doubt error
	if record != nil {
		record.Reconcile(w, w.Repo.BranchOf(ctx, w.Worktree))
		if record.Tracked(w) && mode != policy.ByHand && mode != policy.Forced {
			if it.answer, doubt = e.tracker.Ask(ctx, w, string(record.Ticket)); doubt == nil {
				it.news = record.Follow(it.answer)
			}
		}
	}
	record.AddFacts(w, e.Dirs)
	if doubt != nil {
		w.Facts.Task.Doubt = doubt.Error()
	} else if it.answer == task.UnknownTicket && !record.TaskState.Ended() {
		w.Facts.Task.Orphan = true
	}
	return it
}

// saveNews stores what the tracker said, which starts the waits of a task that has ended.
func (e *Engine) saveNews(ctx context.Context, items []Item) {
	for _, it := range items {
		if it.Record != nil && time.Until(it.Record.Ended) > config.ClockSkew { // its waits count from when that was first seen
			if err := e.Update(ctx, it, func(r *task.Record) { r.Ended = time.Now().UTC() }); err != nil {
				e.Warn(err)
			}
		}
		if it.news {
			if err := e.Update(ctx, it, func(r *task.Record) { r.Follow(it.answer) }); err != nil {
				e.Warn(err)
			}
		}
	}
}

// Update changes the record of an item.
func (e *Engine) Update(ctx context.Context, it Item, change func(*task.Record)) error {
	return task.Store{GitDir: it.Repo.GitDir}.Update(ctx, e.Dirs, it.Record.ID, change)
}

// Lost returns an item for each record of the groups that has no linked worktree: a missing or
// corrupt one, or one that shares a checkout. Its Admin is "".
func (e *Engine) Lost(groups []inventory.Group) (items []Item) {
	for _, g := range groups {
		_, lost, _ := task.Store{GitDir: g.Repo.GitDir}.Match(g.Worktrees) // Survey reports what cannot be read
		for _, record := range lost {
			w := &inventory.Worktree{
				Worktree: git.Worktree{Path: cmp.Or(string(record.Path), record.File)}, Repo: g.Repo, Settings: g.Repo.Settings,
				Head: git.Head{Branch: string(record.Branch)}, Facts: policy.Facts{Findings: policy.Findings{}},
			}
			record.AddFacts(w, e.Dirs)
			if record.State == task.Corrupt {
				w.Facts.Findings[policy.Unreadable] = policy.Finding{Detail: record.Trouble, Next: record.Unusable().Hint}
			} else if record.State != task.Missing {
				w.Facts.Findings[policy.Kept] = policy.Finding{Detail: "it shares a checkout", Next: text.Command("finish", record.ID)}
			}
			items = append(items, Item{Worktree: w, Record: record}.Judged(policy.Pass, cmp.Or(e.Pressure, config.Normal)))
		}
	}
	return items
}

// byRecord is `remove` for an item whose folder is not there to remove, and reports whether it is one.
func (e *Engine) byRecord(ctx context.Context, p Pass, it Item) (Result, bool) {
	switch {
	case it.Record == nil || (p.Mode != policy.ByHand && p.Mode != policy.Forced) || (it.Admin != "" && !it.Has(policy.Missing)):
		return Result{}, false
	case p.Mode == policy.ByHand && (it.Facts.Work == policy.Local || it.Record.State == task.Corrupt):
		return kept(it, it.Verdict.Reason, policy.Finding{
			Detail: strings.TrimSuffix(it.Verdict.Detail+"; "+it.Facts.WorkDetail, "; "),
			Next:   "rebuild it with `" + text.Command("recover", it.Record.ID) + "`, or forget it: " + text.Command("remove", "--force", it.Record.ID),
		}), true
	case it.Admin != "" && !p.DryRun:
		return e.Forget(ctx, it), true
	}
	it.Verdict = policy.Verdict{Action: policy.Remove, Reason: it.Verdict.Reason, Finding: policy.Finding{Detail: "only its record was left to remove"}}
	if !p.DryRun {
		if err := (task.Store{GitDir: it.Repo.GitDir}).Delete(it.Record.ID); err != nil {
			return stopped(it, err), true
		}
		e.logItem(ctx, state.Removed, it, it.Verdict.Detail, 0)
	}
	return Planned(it), true
}

// settleRecord makes the record agree with how the work ended. It runs before the intent is
// struck, so a record goes only once its folder has, and comes back whenever its folder does.
func (in intent) settleRecord() error {
	if in.RecordID == "" {
		return nil
	}
	store := task.Store{GitDir: string(in.GitDir)}
	path, _ := git.WorktreeOf(string(in.Admin))
	switch there := path == string(in.Path); {
	case there && in.Phase == restoring:
		return store.Revive(in.worktree(), in.RecordID, []byte(in.Record))
	case !there && in.Phase == deleting:
		return store.Delete(in.RecordID)
	}
	return nil
}
