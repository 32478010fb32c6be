package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/inuse"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) doctor() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "Check git, config, hooks, shims, locks, passes and archives",
		Description: "Every finding comes with its fix. It exits 1 if something that was set up does not work.",
		UsageText:   `doctor --all # check every known repository`,
		Flags:       []cli.Flag{allFlag()},
		Action:      a.runDoctor,
	}
}

type findingJSON struct {
	Check   string      `json:"check"`
	Level   setup.Level `json:"level"`
	Message text.Raw    `json:"message"`
	Fix     *text.Raw   `json:"fix"`
}

func (a *app) runDoctor(c *cli.Context) error {
	if err := a.prepare(c, arity{}); err != nil {
		return err
	}
	d := setup.Doctor{Dirs: a.engine.Dirs}
	if d.CheckGit(c.Context) {
		s, err := a.scope(c)
		if d.Failed("config", err) {
			s.groups = nil
		}
		for _, problem := range s.problems {
			d.Failed("config", problem)
		}
		a.engine.Unasked = true
		var unreached []error
		d.Covered, unreached, _ = a.engine.Known(c.Context, "") // the scope has met any other error
		if !s.all {
			d.CheckUnreached(unreached)
		}
		d.CheckRepositories(c.Context, s.groups)
		d.CheckShims()
		running := false
		if a.engine.Dirs.Running().IsSet() {
			lock, err := a.engine.Dirs.TryLock(reclaim.AutoLock)
			lock.Release()
			running = errors.Is(err, state.ErrBusy)
		}
		a.checkObstacles(c.Context, &d, s)
		d.CheckPasses(running, a.engine.Unsettled())
		d.CheckArchives(c.Context, a.catalog(c.Context, s), s.groups)
	}
	var problem error
	if n := len(slices.DeleteFunc(slices.Clone(d.Findings), func(f setup.Finding) bool { return f.Level != setup.Problem })); n > 0 {
		problem = fault.Failed("doctor", "found %s", text.Count(n, "problem")).Next("each is shown with its fix")
	}
	document := struct {
		Findings []findingJSON `json:"findings"`
		outcome
	}{mapped(d.Findings, func(f setup.Finding) findingJSON {
		return findingJSON{f.Check, f.Level, text.Raw(f.Message), text.OrNil(f.Fix)}
	}), outcomeOf(problem)}
	return cmp.Or(a.report(document, func() {
		for _, f := range d.Findings {
			a.out.Line(map[setup.Level]ui.Style{setup.Advice: ui.Yellow, setup.Problem: ui.Red}[f.Level], "%-7s  %-9s  %s", f.Level, f.Check, f.Message)
			if f.Fix != "" {
				a.out.Line(ui.Plain, "%18s  %s", "fix:", f.Fix)
			}
		}
	}), problem)
}

// checkObstacles surveys the worktrees as a pass would, so that what was mended is no longer shown.
func (a *app) checkObstacles(ctx context.Context, d *setup.Doctor, s scope) {
	remembered, err := a.engine.Dirs.Obstacles()
	d.Failed("passes", err)
	items, err := a.engine.Survey(ctx, s.groups, policy.Pass, nil)
	d.Failed("worktrees", err)
	// The check of sessions has that cause once, and not for each worktree.
	items = slices.DeleteFunc(items, func(it reclaim.Item) bool { return fault.Is(it.Err, inuse.Unknown) })
	d.CheckObstacles(remembered, reclaim.Hindered(items, remembered))
}
