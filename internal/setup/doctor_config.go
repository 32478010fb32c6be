package setup

import (
	"context"

	"worktree-care/internal/config"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/text"
)

func (d *Doctor) checkConfig(ctx context.Context, groups []inventory.Group) {
	global, err := git.GlobalConfig(ctx)
	d.reportError("config", err)
	d.checkKeys(global)
	for _, group := range groups {
		d.checkKeys(group.Repo.Config)
		d.checkSettings(ctx, group.Repo)
	}
	d.checkKeep(ctx, groups)
	d.okIfSilent("config", "every worktreeCare key is known and its value is good")
}

func (d *Doctor) checkKeys(settings git.Config) {
	for _, problem := range config.Unknown(settings) {
		d.reportError("config", problem)
	}
}

func (d *Doctor) checkSettings(ctx context.Context, repo *inventory.Repository) {
	name := text.Tilde(repo.Path)
	if repo.IsWronglyBare(ctx) {
		d.reportError("config", repo.WronglyBare())
	}
	if !repo.Settings.AutoCleanup {
		fix := gitIn(repo.Path) + " config worktreeCare.autoCleanup true"
		d.report("config", Advice, fix, "automatic passes are off for %s", name)
	}
	for _, root := range repo.Settings.Root {
		if !fileio.Exists(root) {
			fix := "correct it with `git config --global --edit`"
			d.report("config", Advice, fix, "worktreeCare.root %s is not there", text.Tilde(root))
		}
	}
	branches, err := repo.Branches(ctx)
	if err != nil {
		d.reportError("config", err)
		return
	}
	if len(branches.Bases) == 0 {
		fix := gitIn(repo.Path) + " config --add worktreeCare.base BRANCH"
		d.report("config", Advice, fix, "%s has no base branch, so no work counts as finished", name)
	}
}
