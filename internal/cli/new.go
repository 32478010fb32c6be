package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/policy"
	"worktree-care/internal/setup"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
)

func (a *app) create() *cli.Command {
	return &cli.Command{
		Name: "new", ArgsUsage: "[NAME] " + takesTail, Usage: "Make a managed worktree, and print its path or run CMD there",
		Description: "NAME is its branch and folder. CMD runs under an exclusive lease, with a private $WORKTREE_CARE_SCRATCH folder, " +
			"in the worktree of that name if there is one already. The worktree stays when CMD ends.",
		UsageText: `new fix-login --task 42 -- claude # give an agent a worktree of its own
			new --mode read-only --base v2.1 # one to look at
			new --attach ../old-work --task 7 # manage one that is there`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "start from the committed `REVISION`; the default is HEAD"},
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` that the work is for; the default is the current one"},
			&cli.StringFlag{Name: "mode", Usage: "`MODE` is isolated (the default), read-only or shared"},
			&cli.BoolFlag{Name: "allow-shared", Usage: "let --mode shared use the current checkout"},
			&cli.StringFlag{Name: "attach", Usage: "take the existing worktree at `PATH` under management"},
			&cli.StringSliceFlag{Name: "root", KeepSpace: true, Usage: "record a related repository as `NAME=PATH`; may be repeated"},
		}, labelFlags("label it with")),
		Action: a.acting(arity{0, 1}, a.runNew),
	}
}

// origin is the checkout that `new` was started in.
type origin struct {
	scope
	repo *inventory.Repository
	git  git.Client
}

func (a *app) origin(c *cli.Context) (o origin, err error) {
	if o.scope, err = a.scope(c); err != nil {
		return o, err
	}
	if o.current == "" {
		return o, fault.Usage("usage", "this is not a git repository").Next("run this inside the one that the worktree is for")
	}
	o.repo = o.groups[0].Repo
	here := git.Worktree{Path: git.CheckoutOf(a.engine.Cwd), Admin: o.repo.GitDir}
	if i := slices.IndexFunc(o.groups[0].Worktrees, func(w git.Worktree) bool { return w.Path == here.Path }); i >= 0 {
		here = o.groups[0].Worktrees[i]
	} else if o.repo.Bare() || inventory.GitDirAt(here.Path) != o.repo.GitDir {
		o.git = o.repo.Client
		return o, nil
	}
	o.git, err = o.repo.In(c.Context, here)
	return o, err
}

func (a *app) request(c *cli.Context, o *origin) (q task.Request, err error) {
	q = task.Request{Name: strings.TrimRight(c.Args().First(), "/"), Base: c.String("base"), Target: c.String("target"), Labels: labelsOf(c), Roots: c.StringSlice("root")}
	switch q.Mode, err = choice(c, "mode", task.Modes...); {
	case err != nil:
	case q.Mode == task.Shared && !c.Bool("allow-shared"):
		err = fault.Usage("usage", "--mode shared works in the current checkout, with no isolation").Next("add --allow-shared if you mean that")
	case q.Mode == task.Shared && (c.IsSet("attach") || c.IsSet("base") || o.git.WorkTree == ""):
		err = usage(c, "--mode shared needs a current checkout, and takes no --attach or --base")
	case q.Mode == task.Shared:
		q.Existing = git.Worktree{Path: o.git.WorkTree, Admin: o.git.GitDir}
	case c.IsSet("attach"):
		var t target
		if t, err = a.find(c.Context, o.scope, c.String("attach")); err == nil && (t.lost != nil || t.repo.CheckLinks(t.Worktree) != nil) {
			err = fault.Refused("missing", "%s is not a sound worktree", text.Tilde(t.Path)).Next("see why: %s", text.Command("status", t.Path))
		}
		if q.Existing = t.Worktree; err == nil && t.repo.GitDir != o.repo.GitDir {
			o.repo, o.git = t.repo, t.repo.Client
		}
	}
	return q, err
}

func (a *app) runNew(c *cli.Context) error {
	o, err := a.origin(c)
	if err != nil {
		return err
	}
	q, err := a.request(c, &o)
	if err != nil {
		return err
	}
	r, err := q.Record(c.Context, a.engine.Dirs, o.repo, o.git)
	if err != nil {
		return err
	}
	existing, err := a.alreadyManaged(c, o, q, r)
	if err != nil {
		return err
	}
	if existing != nil {
		r = existing.Record
	}
	// From before it exists, so that no pass takes it and no other writer gets in first.
	lease, err := a.occupy(c, r)
	if err != nil {
		return err
	}
	defer a.leave(c.Context, lease)
	if existing == nil {
		if err := a.engine.Provide(c.Context, o.repo, o.git, r, q.Existing); err != nil {
			return err
		}
	}
	document := map[string]any{"id": r.ID, "path": r.Path, "branch": text.OrNil(string(r.Branch)), "base": r.Base}
	if len(a.line.tail) == 0 {
		return a.report(document, func() { a.out.Path(string(r.Path)) })
	}
	guest := a.guest(string(r.Path), managedEnv(r, lease)...)
	guest.EndStraysBut = a.engine.Dirs.Running().Holder // a pass that the command's hooks started
	code, err := guest.Run()
	a.engine.AfterCommand(context.WithoutCancel(c.Context), o.repo, r, code)
	a.reportWrites(context.WithoutCancel(c.Context), o.repo, r)
	// As at any session's close. It also makes up for a pass that was stopped before it could name itself.
	if err := setup.AskForPass(context.WithoutCancel(c.Context), a.engine.Dirs, "new"); err != nil {
		a.warn(err)
	}
	return a.guestEnded(document, code, err)
}

// alreadyManaged returns the record that a command may run under again, and refuses any other at that path.
func (a *app) alreadyManaged(c *cli.Context, o origin, q task.Request, r task.Record) (*task.Managed, error) {
	records, err := task.Store{GitDir: o.repo.GitDir}.All()
	i := slices.IndexFunc(records, func(m *task.Managed) bool { return m.Path == r.Path && m.Mode != task.Shared })
	if err != nil || i < 0 || r.Mode == task.Shared {
		return nil, err
	}
	old, path := records[i], string(r.Path)
	switch {
	case len(a.line.tail) == 0 || !q.MetBy(old.Record, r):
		return nil, fault.Refused("exists", "%s is already managed, as %s", text.Tilde(path), old.ID).
			Next("choose another name, or go there: %s", text.Command("open", old.ID))
	case !git.IsCheckout(path):
		return nil, fault.Refused("missing", "the folder of %s is gone", old.ID).Next("rebuild it: %s", text.Command("recover", old.ID))
	case o.repo.BranchAt(c.Context, path) != string(old.Branch):
		return nil, fault.Refused("drifted", "%s is not on the branch that it was made for", old.ID).Next("see how to repair it: %s", text.Command("recover", old.ID))
	}
	return old, nil
}

// reportWrites warns of changes to a read-only worktree.
func (a *app) reportWrites(ctx context.Context, repo *inventory.Repository, r task.Record) {
	if admin, err := git.DirOf(string(r.Path)); err == nil && r.Mode == task.ReadOnly {
		items, _ := a.surveyTargets(ctx, policy.ByHand, target{repo: repo, Worktree: git.Worktree{Path: string(r.Path), Admin: admin}})
		if len(items) > 0 && items[0].Record != nil && items[0].Record.Trouble != "" {
			a.warn(fault.Failed("read-only", "%s: %s", r.ID, items[0].Record.Trouble).Naming(items[0].LocalPaths).Next("none of that can be integrated"))
		}
	}
}
