package machine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"worktree-care/internal/agent"
	"worktree-care/internal/care/pass"
	"worktree-care/internal/document"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/invocation"
	"worktree-care/internal/lists"
	"worktree-care/internal/setup"
	"worktree-care/internal/text"
)

// SetupRequest says what to install or uninstall.
type SetupRequest struct {
	DryRun    bool
	Global    bool
	Timer     bool
	Skill     bool
	Light     *bool    // nil keeps the kind of hooks that is installed
	Agents    []string // by name
	AllAgents bool     // to install, those that are present
}

// SetupResponse is the response of Install and Uninstall.
type SetupResponse struct {
	Changes []Change      `json:"changes"`
	Notes   []text.Raw    `json:"notes"`
	Results []pass.Result `json:"results"` // of a pass, if it ran now
	DryRun  bool          `json:"dry_run"`
	// SelfTest is only for an install.
	SelfTest SelfTestResult `json:"self_test,omitempty"`
	document.Outcome

	PassesOff  bool `json:"-"` // config turns them off in every known repository
	UndoGlobal bool `json:"-"` // only `uninstall --global` undoes it
}

// Change is one thing that was done to a file or, in a dry run, would be.
type Change struct {
	Path   text.Raw     `json:"path"`
	Action setup.Action `json:"action"`
	Detail text.Raw     `json:"detail"`
}

func setupResponseOf(installer *setup.Installer) *SetupResponse {
	return &SetupResponse{
		Changes: lists.Map(installer.Changes, func(c setup.Change) Change {
			return Change{Path: text.Raw(c.Path), Action: c.Action, Detail: text.Raw(c.Detail)}
		}),
		Notes:   text.Raws(installer.Notes),
		Results: []pass.Result{},
		DryRun:  installer.DryRun,
		Outcome: document.OutcomeOf(installer.Problems...),
	}
}

// beginSetup returns the plan without its repositories, and the git folder of the current one, or "".
// Verb is the command.
func (s *Service) beginSetup(ctx context.Context, verb string, request SetupRequest) (setup.Plan, string, error) {
	plan := setup.Plan{Global: request.Global, Timer: request.Timer, Skill: request.Skill, Light: request.Light}
	if err := s.run.BeginActingUnless(ctx, request.DryRun); err != nil {
		return plan, "", err
	}
	if request.AllAgents {
		plan.Agents = agent.Installable()
	}
	for _, name := range request.Agents {
		found, err := agentNamed(verb, name)
		if err != nil {
			return plan, "", err
		}
		plan.Agents = append(plan.Agents, found)
	}
	current, err := git.LocateCurrent(ctx)
	if !errors.Is(err, git.ErrNoRepository) {
		return plan, current, err
	}
	if !plan.Global && !plan.Timer && !plan.Skill && len(plan.Agents) == 0 {
		return plan, "", fault.Usage("usage", "this is not a git repository").
			Next("run this inside one, or for all: %s", text.Command(verb, "--global"))
	}
	return plan, "", nil
}

func agentNamed(verb, name string) (agent.Agent, error) {
	var names []string
	for _, a := range agent.Installable() {
		if a.Name == name || slices.Contains(a.Aliases, name) {
			return a, nil
		}
		names = append(names, a.Name)
	}
	return agent.Agent{}, invocation.Usage(verb, "an agent is one of %s, not %q", strings.Join(names, " "), name)
}

func (s *Service) installer(dryRun bool) *setup.Installer {
	return &setup.Installer{Dirs: s.run.Dirs, Git: s.run.GitVersion, DryRun: dryRun}
}
