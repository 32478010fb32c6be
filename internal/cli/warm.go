package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) warm() *command {
	return &command{
		name:    "warm",
		summary: "Give a worktree its dependencies, with no install",
		details: "It clones or copies the node_modules of npm or yarn from a checkout or an archive that has the same " +
			"lock file, manifests and patches, and no sign of an edit. For all else, it says what to run.",
		arguments: []argument{worktreeArgument.orNone()},
		flags:     []cli.Flag{allFlag()},
		examples:  []example{{"warm fix-login", "in place of npm ci"}},
		run:       a.runWarm,
	}
}

func warmFlag() cli.Flag {
	return &cli.BoolFlag{Name: "warm", Usage: "give it its dependencies from another checkout or an archive"}
}

// warmChoice is nil if the config is to decide.
func warmChoice(c *cli.Context) *bool {
	if !c.IsSet("warm") {
		return nil
	}
	return new(c.Bool("warm"))
}

func (a *app) runWarm(c *cli.Context) error {
	response, err := ask(c, a.reopener, (*reopen.Service).Warm, named(c))
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		for _, path := range response.Present {
			a.out.Line(ui.Plain, "%s is there already, and was left as it is.", path)
		}
		sayWarmed(a.out, response.Warmed)
		if len(response.Folders)+len(response.Present)+len(response.Skipped) == 0 {
			a.out.Line(ui.Plain, "%s lacks no dependency folder that is known here.", tilde(response.Path))
		}
	})
}

func (o *observer) Warmed(warmed reopen.Warmed) {
	if !o.app.line.json {
		sayWarmed(o.app.errs, warmed)
	}
}

func sayWarmed(out *ui.Output, warmed reopen.Warmed) {
	for _, f := range warmed.Folders {
		size := text.Size(f.Bytes)
		switch f.Method {
		case reclaim.Cloned:
			out.Line(ui.Green, "Cloned %s from %s; its %s share their blocks.", f.Path, tilde(f.From), size)
		case reclaim.Copied:
			out.Line(ui.Green, "Copied %s from %s, %s; it cannot be cloned here.", f.Path, tilde(f.From), size)
		case reclaim.Unpacked:
			out.Line(ui.Green, "Copied %s from the store, %s; archive %s has it.", f.Path, size, *f.Archive)
		}
		if len(f.LeftOut) > 0 {
			out.Line(ui.Dim, "Left out what tools made of the other's sources: %s.", strings.Join(spelt(f.LeftOut), ", "))
		}
		if slices.Contains(f.LeftOut, f.Path+"/.prisma") { // the others come back by themselves
			out.Line(ui.Plain, "  To get Prisma's client, run beside its schema: npx prisma generate")
		}
	}
	for _, cold := range warmed.Skipped {
		out.Line(ui.Yellow, "Skipped %s: %s.", cold.Path, cold.Reason)
		out.Items(spelt(cold.Donors))
		out.Line(ui.Plain, "  To get it, run in %s: %s", tilde(cold.Dir), cold.Command)
	}
}
