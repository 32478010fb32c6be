package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care"
	"worktree-care/internal/ui"
)

func (a *app) doctor() *command {
	return &command{
		name:     "doctor",
		summary:  "Check git, config, hooks, shims, locks, passes and archives",
		details:  "Every finding comes with its fix. It exits 1 if something that was set up does not work.",
		flags:    []cli.Flag{allFlag()},
		examples: []example{{"doctor --all", "check every known repository"}},
		run:      a.runDoctor,
	}
}

var levelStyles = map[care.Level]ui.Style{care.Advice: ui.Yellow, care.Problem: ui.Red}

func (a *app) runDoctor(c *cli.Context) error {
	service, err := a.service(c)
	if err != nil {
		return err
	}
	response := service.Doctor(c.Context, c.Bool("all"))
	return a.reportOutcome(response, response.Outcome, func() {
		for _, finding := range response.Findings {
			a.out.Line(levelStyles[finding.Level], "%-7s  %-9s  %s", finding.Level, finding.Check, finding.Message)
			if finding.Fix != nil {
				a.out.Line(ui.Plain, "%18s  %s", "fix:", *finding.Fix)
			}
		}
	})
}
