package machine

import (
	"context"
	"errors"

	"worktree-care/internal/git"
	"worktree-care/internal/lists"
)

// Uninstall undoes Install, and gives the files back as they were. Archives stay.
func (s *Service) Uninstall(ctx context.Context, request SetupRequest) (*SetupResponse, error) {
	plan, current, err := s.beginSetup(ctx, "uninstall", request)
	if err != nil {
		return nil, err
	}
	var gitDirs []string
	if plan.Global {
		installed, _ := s.run.Dirs.Repositories().List() // the installer reports what cannot be read
		gitDirs = lists.Filter(installed, func(gitDir string) bool { return gitDir != current })
	}
	installer := s.installer(request.DryRun)
	for _, gitDir := range append(gitDirs, current) {
		// Not inventory.Open: a bad value of ours must not stand in the way of leaving.
		repo, err := git.Open(ctx, gitDir)
		if err == nil {
			plan.Repos = append(plan.Repos, repo)
		} else if !errors.Is(err, git.ErrNoRepository) {
			installer.Problems = append(installer.Problems, err)
		}
	}
	if err := installer.Uninstall(ctx, plan); err != nil {
		return nil, err
	}
	if !request.DryRun {
		s.archives.DropReserves(ctx, plan.Repos)
	}
	if !plan.Global && s.run.Dirs.Global().IsSet() {
		const note = "The global install stays. To keep passes from this repository: " +
			"git config worktreeCare.autoCleanup false"
		installer.Notes = append(installer.Notes, note)
	}
	return setupResponseOf(installer), nil
}
