package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/machine"
	"worktree-care/internal/setup"
	"worktree-care/internal/ui"
)

func (a *app) doctor() *command {
	return &command{
		name:    "doctor",
		summary: "Check git, config, hooks, shims, locks, passes and archives",
		details: "Every finding comes with its fix. It exits 1 if something that was set up does not work.",
		flags: []cli.Flag{
			allFlag(),
			&cli.BoolFlag{Name: "self-test", Usage: "instead, try the program on this machine, in a scratch folder"},
		},
		examples: []example{
			{"doctor --all", "check every known repository"},
			{"doctor --self-test", "see that it works here, or get the facts for a bug report"},
		},
		run: a.runDoctor,
	}
}

var levelStyles = map[setup.Level]ui.Style{setup.Advice: ui.Yellow, setup.Problem: ui.Red}

func (a *app) diagnose(c *cli.Context) (*machine.DoctorResponse, error) {
	if c.Bool("self-test") {
		return ask(c, a.machine, (*machine.Service).SelfTest,
			machine.SelfTestRequest{All: c.Bool("all"), Build: versionLine()})
	}
	service, err := a.machine(c)
	if err != nil {
		return nil, err
	}
	return service.Doctor(c.Context, c.Bool("all")), nil
}

func (a *app) runDoctor(c *cli.Context) error {
	response, err := a.diagnose(c)
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		for _, finding := range response.Findings {
			a.out.Line(levelStyles[finding.Level], "%-7s  %-9s  %s", finding.Level, finding.Check, finding.Message)
			if finding.Fix != nil {
				a.out.Line(ui.Plain, "%18s  %s", "fix:", *finding.Fix)
			}
		}
	})
}
