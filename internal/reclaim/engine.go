// Package reclaim acts on verdicts: it trims, removes, restores and expires, under a journal.
package reclaim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

// Engine does the work of one command.
type Engine struct {
	Dirs     state.Dirs
	Trigger  string          // who asked, for the log
	Pressure config.Pressure // in place of the measured one, if set
	// Cwd, if set, counts as in use: a worktree is not pulled from under the command that stands in it.
	Cwd string
	// Unasked is for automatic passes. It leaves out the repositories that are known only by having a
	// managed worktree, and turns AutoCleanup off in those with a misspelt key.
	Unasked bool
	// AgentFolders makes the repositories in agents' usual folders known, as a global install does.
	AgentFolders bool
	// Warn is told of trouble that does not stop the work. It may be called from any goroutine.
	Warn func(error)

	writer    archive.Writer
	tracker   task.Tracker
	preRemove sync.Mutex
}

// Item is a worktree with its verdict.
type Item struct {
	*inventory.Worktree
	Pressure config.Pressure
	Mode     policy.Mode // that the verdict is for, and that it is reached again by before anything is done
	Verdict  policy.Verdict
	Record   *task.Managed // nil if it is not managed
	Ticked   bool          // the user chose it as it was then, so any later activity keeps it

	answer policy.TaskState // the tracker's
	news   bool             // that answer is not stored yet
	// awaited is a missing worktree that makes way for a restore, which is what its sessions are waiting for.
	awaited bool
}

// Reclaimable is what acting on the verdict would free.
func (it Item) Reclaimable() int64 {
	switch it.Verdict.Action {
	case policy.Remove:
		return it.Bytes.FreedByRemoval
	case policy.Trim:
		return it.Bytes.FreedByTrim
	default:
		return 0
	}
}

// Judged returns the item with the verdict for another mode or pressure.
func (it Item) Judged(mode policy.Mode, pressure config.Pressure) Item {
	it.Mode, it.Pressure = mode, pressure
	it.Verdict = policy.Rules{Settings: it.Settings, Pressure: pressure, Mode: mode, Now: time.Now()}.Decide(it.Facts)
	return it
}

func (e *Engine) judge(ctx context.Context, w *inventory.Worktree, record *task.Managed, mode policy.Mode) Item {
	if e.Cwd != "" && pathname.Reaches(e.Cwd, w.Path) && !w.Has(policy.Process) {
		w.Facts.Findings[policy.Process] = policy.Finding{Detail: "this command runs in it", Next: "cd " + text.ShellQuote(w.Repo.Path)}
	}
	return e.withRecord(ctx, w, record, mode).Judged(mode, cmp.Or(e.Pressure, w.Settings.PressureAt(w.Disk.UsedPercent)))
}

func (e *Engine) scanner() inventory.Scanner { return inventory.Scanner{Dirs: e.Dirs} }

// Survey judges worktrees, biggest gain first, and changes nothing. Seen, if set, gets each as it is ready.
func (e *Engine) Survey(ctx context.Context, groups []inventory.Group, mode policy.Mode, seen func(Item)) ([]Item, error) {
	var items []Item
	var lock sync.Mutex
	records := map[string]*task.Managed{}
	for _, g := range groups {
		// A group may be only some of the worktrees. What cannot be read here stops the removal itself.
		all, _ := g.Repo.Worktrees()
		matched, _, err := task.Store{GitDir: g.Repo.GitDir}.Match(all)
		if err != nil {
			e.Warn(err)
		}
		maps.Copy(records, matched)
	}
	scanner := e.scanner()
	scanner.Done = func(w *inventory.Worktree) {
		item := e.judge(ctx, w, records[w.Admin], mode)
		lock.Lock()
		defer lock.Unlock()
		if items = append(items, item); seen != nil {
			seen(item)
		}
	}
	scanner.Scan(ctx, groups)
	slices.SortFunc(items, func(a, b Item) int {
		return cmp.Or(cmp.Compare(b.Reclaimable(), a.Reclaimable()), cmp.Compare(b.Bytes.Total, a.Bytes.Total), cmp.Compare(a.Path, b.Path))
	})
	return items, ctx.Err()
}

// inspect reads the config and the facts again, and decides again. Nothing is deleted on an older answer.
func (e *Engine) inspect(ctx context.Context, gitDir string, linked git.Worktree, mode policy.Mode) (Item, error) {
	repo, err := inventory.Open(ctx, gitDir)
	if err != nil {
		return Item{}, err
	}
	if path, err := git.WorktreeOf(linked.Admin); err != nil || path != linked.Path {
		return Item{}, errGone
	}
	record, err := task.Of(repo.Repo, linked)
	if err != nil {
		return Item{}, err
	}
	return e.judge(ctx, e.scanner().Inspect(ctx, repo, linked), record, mode), ctx.Err()
}

var errGone = errors.New("it was removed or moved meanwhile")

func (e *Engine) log(ctx context.Context, event state.Event) {
	event.Trigger = text.Raw(e.Trigger)
	if err := e.Dirs.Log(ctx, event); err != nil {
		e.Warn(fmt.Errorf("the log could not be written: %w", err))
	}
}

func (e *Engine) logArchive(ctx context.Context, deed state.EventKind, a *archive.Archive, detail string, freed int64) {
	e.log(ctx, state.Event{
		Action: deed, Path: &a.Path, Repository: &a.Repository, Branch: text.OrNil(string(a.Branch)),
		Reason: string(a.Reason), Detail: text.Raw(detail), Freed: freed, Archive: text.OrNil(a.ID),
	})
}

func (e *Engine) logItem(ctx context.Context, deed state.EventKind, it Item, detail string, freed int64) {
	e.log(ctx, state.Event{
		Action: deed, Path: text.OrNil(it.Path), Repository: text.OrNil(it.Repo.Path), Branch: text.OrNil(it.Head.Branch),
		Reason: string(it.Verdict.Reason), Detail: text.Raw(detail), Freed: freed,
	})
}

// Leases is the store of leases.
func (e *Engine) Leases() inuse.Leases { return inuse.Leases{Dirs: e.Dirs} }
