package cli

import (
	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/report"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) archivesVerify() *command {
	return &command{
		name:      "verify",
		summary:   "Check that archives are whole and can be restored",
		arguments: []argument{archiveArgument.orMore().orNone()},
		flags:     []cli.Flag{allFlag()},
		examples:  []example{{"archives verify --all", "read every archive on this machine"}},
		run:       a.runArchivesVerify,
	}
}

func (a *app) runArchivesVerify(c *cli.Context) error {
	response, err := ask(c, a.reports, (*report.Service).VerifyArchives,
		report.VerifyRequest{Names: c.Args().Slice(), All: c.Bool("all")},
	)
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		for _, archive := range response.Archives {
			if archive.OK {
				a.out.Line(ui.Plain, "%s  ok", archive.ID)
			} else {
				a.out.Line(ui.Red, "%s  FAILED", archive.ID)
			}
		}
		a.out.Line(ui.Bold, "Checked %s.", text.Count(len(response.Archives), "archive"))
	})
}
