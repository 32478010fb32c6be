package cli

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/agent"
	"worktree-care/internal/git"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) uninstall() *cli.Command {
	return &cli.Command{
		Name: "uninstall", Usage: "Undo install, and give the files back as they were",
		Description: "With the last repository, the shims and the timer go too. Archives stay.",
		UsageText: `uninstall # for this repository
			uninstall --global # everything, everywhere`,
		Flags: []cli.Flag{
			dryRunFlag(),
			&cli.BoolFlag{Name: "global", Usage: "every hook, shim and timer on this machine"},
			agentsFlag("also remove the session shims, of every agent or of `NAME,...`"),
			&cli.BoolFlag{Name: "timer", Usage: "also remove the timer"},
		},
		Action: a.acting(arity{}, a.runUninstall),
	}
}

func (a *app) runUninstall(c *cli.Context) error {
	p, current, err := a.plan(c, func(agent.Agent) bool { return true })
	if err != nil {
		return err
	}
	in, gitDirs := a.installer(c), []string{current}
	if p.Global {
		installed, _ := a.engine.Dirs.Repositories().List() // Uninstall reports what cannot be read
		gitDirs = append(slices.DeleteFunc(installed, func(gitDir string) bool { return gitDir == current }), current)
	}
	for _, gitDir := range gitDirs {
		// Not inventory.Open: a bad value of ours must not stand in the way of leaving.
		if repo, err := git.Open(c.Context, gitDir); err == nil {
			p.Repos = append(p.Repos, repo)
		} else if !errors.Is(err, git.ErrNoRepository) {
			in.Problems = append(in.Problems, err)
		}
	}
	if err := in.Uninstall(c.Context, p); err != nil {
		return err
	}
	if !p.Global && a.engine.Dirs.Global().IsSet() {
		in.Notes = append(in.Notes, "The global install stays. To keep passes from this repository: git config worktreeCare.autoCleanup false")
	}
	return a.reportSetup(in, nil, func() {
		if len(in.Changes) == 0 {
			a.out.Say(ui.Plain, "Nothing was installed here.")
		}
		a.out.Say(ui.Plain, "Archives are kept; `%s` lists them.", text.Command("archives", "--all"))
	})
}
