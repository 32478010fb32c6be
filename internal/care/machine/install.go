package machine

import (
	"context"
	"slices"

	"worktree-care/internal/agent"
	"worktree-care/internal/care/pass"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/pathname"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
)

// Install makes passes run by themselves, and shows what one would do now.
func (s *Service) Install(ctx context.Context, request SetupRequest) (*SetupResponse, error) {
	plan, current, err := s.beginSetup(ctx, "install", request)
	if err != nil {
		return nil, err
	}
	if request.AllAgents {
		plan.Agents = lists.Filter(plan.Agents, func(a agent.Agent) bool { return a.Present(s.run.Dirs) })
	}
	who := scope.ByPasses
	if plan.Global {
		who = scope.ByPassesAfterGlobally
	}
	known, problems, err := s.scopes.KnownRepositories(ctx, current, who)
	if err != nil {
		return nil, err
	}
	plan.Repos, err = repositoriesToHook(ctx, known, current, plan.Global)
	if err != nil {
		return nil, err
	}

	installer := s.installer(request.DryRun)
	selfTest := SelfTestNotRun
	if plan.StartsPasses() && !request.DryRun {
		selfTest, installer.Notes, err = s.selfTestForInstall(ctx, known)
		if err != nil {
			return nil, err
		}
	}
	if err := installer.Install(ctx, plan); err != nil {
		return nil, err
	}
	for _, problem := range problems {
		s.run.Warn(problem)
	}
	if !request.DryRun {
		neverPassed := func(g inventory.Group) bool { return !s.run.Dirs.Passed(g.Repo.GitDir).IsSet() }
		s.passes.StartIntervals(lists.Filter(known, neverPassed))
		s.passes.ScheduleHooks(ctx, known, len(problems) == 0)
		s.archives.SetRoomAside(ctx, known)
	}
	if request.AllAgents && len(plan.Agents) == 0 {
		installer.Notes = append(installer.Notes, "No agent was found. To add a shim all the same, name it: --agents=claude")
	}

	response := setupResponseOf(installer)
	response.SelfTest = selfTest
	response.Results, err = s.previewPass(ctx, known)
	if err != nil {
		return nil, err
	}
	anyOn := slices.ContainsFunc(known, func(g inventory.Group) bool { return policy.PassesOn(g.Repo.Settings) })
	response.PassesOff = len(known) > 0 && !anyOn
	response.UndoGlobal = plan.Global || len(plan.Repos) == 0
	return response, nil
}

func repositoriesToHook(
	ctx context.Context,
	known []inventory.Group,
	current string,
	global bool,
) ([]*git.Repo, error) {
	var repos []*git.Repo
	hasCurrent := false
	for _, g := range known {
		isCurrent := current != "" && pathname.Same(g.Repo.GitDir, current)
		hasCurrent = hasCurrent || isCurrent
		if global || isCurrent {
			repos = append(repos, g.Repo.Repo)
		}
	}
	if current != "" && !hasCurrent { // it could not be read, and opening it again says why
		if _, err := scope.GroupsOf(ctx, current); err != nil {
			return nil, err
		}
	}
	return repos, nil
}

func (s *Service) previewPass(ctx context.Context, known []inventory.Group) ([]pass.Result, error) {
	assessed, err := s.planner.Scan(ctx, scope.Scope{Groups: known}, known, policy.Pass)
	names := scope.ShortNamesOf(known)
	return lists.Map(
		lists.Filter(assessed, pass.PassesCover),
		func(a reclaim.Assessment) pass.Result { return pass.ExpectedResult(a, names) },
	), err
}
