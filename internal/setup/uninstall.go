package setup

import (
	"context"
	"errors"
	"slices"

	"worktree-care/internal/agent"
	"worktree-care/internal/git"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

// Uninstall undoes the plan. A global one, or one that takes the last repository, undoes everything. Archives stay.
func (in *Installer) Uninstall(ctx context.Context, plan Plan) error {
	lock, err := in.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	defer in.syncChanges()

	installed, err := in.Dirs.Repositories().List()
	in.keepGoing(err)
	staying := repositoriesStaying(installed, plan)
	everything := plan.Global || in.takesLastRepository(plan, staying)

	for _, repo := range plan.Repos {
		in.keepGoing(in.setConfigHooks(ctx, repo.ConfigFile(), nil))
		if everything || !sharesHookDir(ctx, repo, staying) {
			in.setFileHooks(ctx, repo, nil)
		}
		if !in.DryRun {
			in.keepGoing(forgetRepository(in.Dirs, repo.GitDir))
		}
	}
	if plan.Skill || everything {
		in.uninstallSkill()
	}
	in.removeShims(plan.Agents)
	if plan.Timer || everything {
		in.uninstallTimer(ctx)
	}
	if everything {
		in.removeRest(ctx, installed)
	}
	return nil
}

// repositoriesStaying returns those of the installed git directories that still exist and are not in the plan.
func repositoriesStaying(installed []string, plan Plan) []string {
	var staying []string
	for _, gitDir := range installed {
		gone := errors.Is(git.CheckGitDir(gitDir), git.ErrNoRepository)
		leaving := slices.ContainsFunc(plan.Repos, func(repo *git.Repo) bool { return repo.GitDir == gitDir })
		if !gone && !leaving {
			staying = append(staying, gitDir)
		}
	}
	return staying
}

func (in *Installer) takesLastRepository(plan Plan, staying []string) bool {
	if len(staying) > 0 || len(plan.Repos) == 0 || in.Dirs.Global().IsSet() {
		return false
	}
	return in.Dirs.Repositories().Has(plan.Repos[0].GitDir)
}

// sharesHookDir reports whether one of the other repositories has the same core.hooksPath.
func sharesHookDir(ctx context.Context, repo *git.Repo, otherGitDirs []string) bool {
	hookDir := mainHookDir(repo)
	if pathname.Within(hookDir, repo.GitDir) {
		return false
	}
	for _, gitDir := range otherGitDirs {
		other, err := git.Open(ctx, gitDir)
		if err == nil && mainHookDir(other) == hookDir {
			return true
		}
	}
	return false
}

func forgetRepository(dirs state.Dirs, gitDir string) error {
	forgetErr := dirs.Repositories().Forget(gitDir)
	clearErr := dirs.Passed(gitDir).Clear()
	return errors.Join(forgetErr, clearErr)
}

func (in *Installer) removeShims(agents []agent.Agent) {
	for _, a := range agents {
		in.keepGoing(in.revert(shimEdit(in.Dirs, a)))
	}
}

// removeRest takes out what belongs to no one repository, and whatever else the ledger still lists.
func (in *Installer) removeRest(ctx context.Context, installed []string) {
	in.keepGoing(in.setConfigHooks(ctx, git.GlobalConfigFile(), nil))
	in.removeShims(agent.Installable())
	in.revertLedger()
	in.removeScripts()
	if !in.DryRun {
		in.clearState(installed)
	}
}

func (in *Installer) clearState(installed []string) {
	dirs := in.Dirs
	for _, gitDir := range installed {
		in.keepGoing(forgetRepository(dirs, gitDir))
	}
	obstacles, _ := dirs.Obstacles() // a list that cannot be read is left alone
	if len(obstacles) > 0 {
		in.keepGoing(dirs.SetObstacles(nil))
	}
	stamps := []state.Stamp{
		dirs.Global(), dirs.InstalledOnHost(), dirs.Due(), dirs.Interval(), dirs.Last(), dirs.Now(), dirs.Claim(),
	}
	for _, a := range agent.Installable() {
		stamps = append(stamps, dirs.Called(a.Name))
	}
	for _, stamp := range stamps {
		in.keepGoing(stamp.Clear())
	}
}
