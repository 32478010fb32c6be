package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/machine"
	"worktree-care/internal/setup"
	"worktree-care/internal/ui"
)

// optionalList is the value of a flag that may stand alone, or have a list after "=".
type optionalList []string

func (l *optionalList) String() string   { return strings.Join(*l, ",") }
func (l *optionalList) IsBoolFlag() bool { return true }

func (l *optionalList) Set(value string) error {
	if value != "true" { // which is what the library gives for the flag alone
		*l = append(*l, strings.Fields(strings.ReplaceAll(strings.ToLower(value), ",", " "))...)
	}
	return nil
}

func agentsFlag(usage string) cli.Flag {
	return &cli.GenericFlag{Name: "agents", Value: new(optionalList), Usage: usage}
}

// setupRequest reads the flags that install and uninstall share.
func setupRequest(c *cli.Context) machine.SetupRequest {
	request := machine.SetupRequest{
		DryRun: c.Bool("dry-run"),
		Global: c.Bool("global"),
		Timer:  c.Bool("timer"),
		Skill:  c.Bool("skill"),
	}
	if c.IsSet("light") {
		request.Light = new(c.Bool("light"))
	}
	if names, ok := c.Generic("agents").(*optionalList); ok && c.IsSet("agents") {
		request.Agents = *names
		request.AllAgents = len(*names) == 0
	}
	return request
}

func (a *app) drawChanges(response *machine.SetupResponse) {
	verbs := map[setup.Action]string{
		setup.Create:    doneOrWould(response.DryRun, "Created", "Would create"),
		setup.Edit:      doneOrWould(response.DryRun, "Changed", "Would change"),
		setup.Delete:    doneOrWould(response.DryRun, "Deleted", "Would delete"),
		setup.Unchanged: "Already there:",
		setup.ByHand:    "Left alone",
	}
	styles := map[setup.Action]ui.Style{setup.ByHand: ui.Yellow, setup.Unchanged: ui.Dim}
	for _, change := range response.Changes {
		a.out.Line(styles[change.Action], "%s %s: %s", verbs[change.Action], tilde(change.Path), change.Detail)
	}
	for _, note := range response.Notes {
		a.out.Say(ui.Yellow, "%s", note)
	}
}
