package cli

import (
	"context"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

func (a *app) open() *cli.Command {
	return &cli.Command{
		Name: "open", ArgsUsage: "WORKTREE " + takesTail, Usage: "Restore a worktree if it was reclaimed, then print its path or run CMD there",
		Description: "CMD runs under a lease, gets the terminal and signals, and its exit code is ours.",
		UsageText: `open fix-login -- claude --continue # resume a session, whether or not its worktree is still there
			open fix-login # print its path, for cd`,
		Flags:  []cli.Flag{allFlag()},
		Action: a.acting(arity{1, 1}, a.runOpen),
	}
}

func (a *app) runOpen(c *cli.Context) error {
	s, err := a.scope(c)
	if err != nil {
		return err
	}
	path, from, err := a.locate(c.Context, s, c.Args().First())
	if err != nil {
		return err
	}
	lease := ownLease(c, path)
	stop := a.busy("Restoring", path)
	restored, err := a.engine.Enter(c.Context, lease, from)
	stop()
	defer a.leave(c.Context, lease)
	if err == nil && !git.IsCheckout(path) {
		err = fault.Refused("missing", "%s holds no worktree, and none can be restored there", text.Tilde(path)).Next("see why: %s", text.Command("status", path))
		if from != nil {
			err = fault.From(err).Next("restore it elsewhere: %s --to PATH", text.Command("restore", from.ID))
		}
	}
	if err == nil && from != nil && restored == nil {
		err = reclaim.RefuseAnother(c.Context, from)
	}
	if err != nil {
		return err
	}
	if restored != nil {
		sayRestored(a.errs, *restored)
	}
	document := map[string]any{"path": text.Raw(path), "restored": restoredOrNil(restored)}
	if len(a.line.tail) == 0 {
		return a.report(document, func() { a.out.Path(path) })
	}
	var env []string
	if admin, err := git.DirOf(path); err == nil {
		if m := (task.Store{GitDir: inventory.GitDirAt(path)}).Get(task.RecordIDOf(git.Worktree{Admin: admin})); m != nil && m.Err == nil {
			held, err := a.occupy(c, m.Record)
			if err != nil {
				return err
			}
			defer a.leave(c.Context, held)
			env = managedEnv(m.Record, held)
		}
	}
	code, err := a.guest(path, env...).Run()
	return a.guestEnded(document, code, err)
}

// locate returns the path of a worktree that may have been reclaimed, and its archive if it is known only by that.
func (a *app) locate(ctx context.Context, s scope, name string) (string, *archive.Archive, error) {
	t, err := a.find(ctx, s, name)
	if !fault.Is(err, archive.NotFound) {
		return t.Path, nil, err
	}
	catalog, dir := a.catalog(ctx, s), pathname.Real(name)
	found, failure := catalog.Find(name, s.within())
	if fault.Is(failure, archive.NotFound) {
		if found = reclaim.Holding(catalog, dir); found == nil || git.IsCheckout(string(found.Path)) {
			t, err = a.findOrHere(ctx, s, name)
			return t.Path, nil, err
		}
		failure = nil
	}
	if failure != nil {
		return "", nil, failure
	}
	return string(found.Path), found, nil
}
