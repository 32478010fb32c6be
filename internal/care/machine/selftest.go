package machine

import (
	"context"
	"path/filepath"
	"slices"

	"worktree-care/internal/document"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/inventory"
	"worktree-care/internal/selftest"
	"worktree-care/internal/setup"
	"worktree-care/internal/text"
)

// SelfTestResult says how the self-test of an install went. One that fails is an error instead.
type SelfTestResult string

// The values of SelfTestResult.
const (
	SelfTestPassed SelfTestResult = "passed"
	SelfTestNotRun SelfTestResult = "not-run"
)

// SelfTestRequest says whose disks to try.
type SelfTestRequest struct {
	All   bool
	Build string // which program this is, for the report
}

// SelfTest tries the program's assumptions on this machine, and leaves nothing behind.
func (s *Service) SelfTest(ctx context.Context, request SelfTestRequest) (*DoctorResponse, error) {
	if err := s.run.FindGit(ctx); err != nil {
		return nil, err
	}
	// The scope only tells which disks to try. What is wrong with it is for doctor itself, and would name paths.
	sc, _ := s.scopes.Read(ctx, request.All)
	test, err := s.runSelfTest(ctx, sc.Groups)
	if err != nil {
		return nil, err
	}
	program := setup.Finding{Check: "program", Level: setup.OK, Message: request.Build}
	response := doctorResponseOf(slices.Insert(test.Findings, 0, program))
	if !test.Ran {
		failure := fault.Failed("self-test-not-run", "the self-test found no place to run")
		response.Outcome = document.OutcomeOf(failure.Next("each cause is shown with its fix"))
	}
	return response, nil
}

func (s *Service) runSelfTest(ctx context.Context, groups []inventory.Group) (*selftest.Test, error) {
	defer s.run.Observer.Busy("Running", "the self-test")()
	test := &selftest.Test{Dirs: s.run.Dirs, Git: s.run.GitVersion, Folders: s.worktreeFolders(groups)}
	return test, test.Run(ctx)
}

// worktreeFolders returns the folders that hold the worktrees. A repository with none will likely get them
// beside itself, and with no repository, they will likely be in the home folder.
func (s *Service) worktreeFolders(groups []inventory.Group) []string {
	var folders []string
	for _, g := range groups {
		before := len(folders)
		for _, w := range g.Worktrees {
			if fileio.Exists(w.Path) {
				folders = append(folders, filepath.Dir(w.Path))
			}
		}
		if len(folders) == before {
			folders = append(folders, filepath.Dir(g.Repo.Path))
		}
	}
	if len(folders) == 0 {
		return []string{s.run.Dirs.Home}
	}
	return folders
}

// selfTestForInstall refuses the install if a check fails. A self-test that has no place to run does not
// stop it, since a full disk is where passes are needed most.
func (s *Service) selfTestForInstall(
	ctx context.Context, groups []inventory.Group,
) (result SelfTestResult, notes []string, err error) {
	test, err := s.runSelfTest(ctx, groups)
	if err != nil {
		return SelfTestNotRun, nil, err
	}
	var failures []string
	var next string
	for _, finding := range test.Findings {
		switch finding.Level {
		case setup.Problem:
			failures = append(failures, finding.Message)
			next = finding.Fix
		case setup.Advice:
			notes = append(notes, "Self-test: "+finding.Message+".")
		}
	}
	if len(failures) > 0 {
		if setup.Installed(s.run.Dirs) {
			next += "; an earlier install stays on until you run `" + text.Command("uninstall", "--global") + "`"
		}
		refusal := fault.Refused("self-test", "the self-test failed on this machine, so nothing was installed")
		return SelfTestNotRun, nil, refusal.Naming(failures).Next("%s", next)
	}
	if !test.Ran {
		return SelfTestNotRun, append(notes, "Run it when you can: "+text.Command("doctor", "--self-test")), nil
	}
	return SelfTestPassed, notes, nil
}
