package cli

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"worktree-care/internal/care/pass"
	"worktree-care/internal/care/reopen"
	"worktree-care/internal/catalog"
	"worktree-care/internal/document"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// observer shows warnings and progress. A command sets the fields for what it wants shown as it happens.
type observer struct {
	app *app

	liveTable  bool // draw the table of `list` while its rows come
	onResult   func(pass.Result)
	onExpired  func(catalog.Description)
	onReopened func(reopen.Restored)
}

func (o *observer) Warn(problem error) { o.app.complain(ui.Yellow, "warning", problem) }

func (o *observer) Note(message string) { o.app.errs.Line(ui.Yellow, "note: %s", message) }

func (o *observer) UseColor(setting string) {
	o.app.out.SetColor(setting)
	o.app.errs.SetColor(setting)
}

func (o *observer) Scanning(
	rows []document.Worktree, manyRepositories bool,
) (scanned func(document.Worktree), end func()) {
	a := o.app
	rowOf := map[text.Raw]int{}
	for i, row := range rows {
		rowOf[row.Path] = i
	}
	var lock sync.Mutex
	var done atomic.Int32
	scanned = func(w document.Worktree) {
		lock.Lock()
		defer lock.Unlock()
		rows[rowOf[w.Path]] = w
		done.Add(1)
	}
	status := func() string { return fmt.Sprintf("Reading worktrees: %d of %d", done.Load(), len(rows)) }
	if !o.liveTable || !a.out.Terminal || a.line.json || len(rows) == 0 {
		return scanned, a.errs.Progress(status)
	}
	table := func(room int) ui.Table {
		lock.Lock()
		defer lock.Unlock()
		return a.listTable(rows[:min(len(rows), room)], manyRepositories)
	}
	return scanned, a.errs.LiveTable(table, status)
}

func (o *observer) Expired(archive catalog.Description) {
	if o.onExpired != nil && !o.app.line.json {
		o.onExpired(archive)
	}
}

func (o *observer) Reclaiming(total int) (finished func(pass.Result), end func()) {
	var done, gain atomic.Int64
	finished = func(result pass.Result) {
		done.Add(1)
		gain.Add(result.Deleted - result.Stored)
		if o.onResult != nil && !o.app.line.json {
			o.onResult(result)
		}
	}
	status := func() string {
		return fmt.Sprintf("Reclaiming: %d of %d, %s freed", done.Load(), total, text.Size(max(gain.Load(), 0)))
	}
	return finished, o.app.errs.Progress(status)
}

func (o *observer) Busy(doing, path string) (end func()) {
	start := time.Now()
	return o.app.errs.Progress(func() string {
		return fmt.Sprintf("%s %s (%s)", doing, filepath.Base(path), text.FormatDuration(time.Since(start)))
	})
}

func (o *observer) Reopened(worktree reopen.Restored) {
	if o.onReopened != nil {
		o.onReopened(worktree)
	}
}

func (o *observer) Lacking(missing reopen.Missing) { sayMissing(o.app.errs, missing) }
