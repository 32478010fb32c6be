package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// scan is Survey with progress. With live, that is the table of `list`, filled in as rows come.
func (a *app) scan(ctx context.Context, groups []inventory.Group, mode policy.Mode, live *scope) ([]reclaim.Item, error) {
	var rows []reclaim.Item
	place := map[string]int{}
	for _, g := range groups {
		for _, w := range g.Worktrees {
			place[w.Admin], rows = len(rows), append(rows, reclaim.Item{Worktree: &inventory.Worktree{Worktree: w, Repo: g.Repo}})
		}
	}
	var lock sync.Mutex
	var done atomic.Int32
	status := func() string { return fmt.Sprintf("Reading worktrees: %d of %d", done.Load(), len(rows)) }
	if live != nil && a.out.Terminal && !a.line.json && len(rows) > 0 {
		names := live.labels()
		defer a.errs.LiveTable(func(room int) ui.Table {
			lock.Lock()
			defer lock.Unlock()
			return a.listTable(*live, names, rows[:min(len(rows), room)])
		}, status)()
	} else {
		defer a.errs.Progress(status)()
	}
	return a.engine.Survey(ctx, groups, mode, func(it reclaim.Item) {
		lock.Lock()
		defer lock.Unlock()
		rows[place[it.Admin]] = it
		done.Add(1)
	})
}

// runPass is Run with progress, and gives each result to show as it comes.
func (a *app) runPass(ctx context.Context, pass reclaim.Pass, items []reclaim.Item, show func(reclaim.Result)) ([]reclaim.Result, error) {
	var done, freed atomic.Int64
	pass.Done = func(result reclaim.Result) {
		done.Add(1)
		freed.Add(result.Freed)
		show(result)
	}
	defer a.errs.Progress(func() string {
		return fmt.Sprintf("Reclaiming: %d of %d, %s freed", done.Load(), len(items), text.Size(freed.Load()))
	})()
	return a.engine.Run(ctx, pass, items)
}

// busy shows what we are doing until the result is called.
func (a *app) busy(doing, path string) (stop func()) {
	start := time.Now()
	return a.errs.Progress(func() string {
		return fmt.Sprintf("%s %s (%s)", doing, filepath.Base(path), text.FormatDuration(time.Since(start)))
	})
}
