package cli

import (
	"cmp"
	"context"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/pass"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/lists"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

func (a *app) clean() *command {
	return &command{
		name:      "clean",
		summary:   "Run one pass by the policy",
		details:   "It trims build output, archives and removes idle worktrees, and expires old archives.",
		arguments: []argument{worktreeArgument.orMore().orNone()},
		flags: []cli.Flag{
			allFlag(),
			dryRunFlag(),
			pressureFlag(),
			&cli.BoolFlag{
				Name:    "interactive",
				Aliases: []string{"i"},
				Usage:   "pick from a list in which the policy's choices are ticked",
			},
			&cli.BoolFlag{Name: "trim-only", Usage: "delete build output, and remove no worktree or archive"},
			&cli.StringFlag{Name: "free", Usage: "stop once `SIZE` is freed, such as 500m or 20g"},
			&cli.BoolFlag{
				Name:  "auto",
				Usage: "do as the hooks do: a pass at low priority over each known repository that is due",
			},
			&cli.StringFlag{
				Name:  "trigger",
				Usage: "with --auto, detach from the caller and log the pass as asked for by `NAME`",
			},
		},
		examples: []example{
			{"clean -n", "see what would happen"},
			{"clean -i", "choose for yourself"},
			{"clean --all --trim-only", "delete only build output, everywhere"},
			{"clean --free 20g --pressure critical", "use the shortest waits, and stop after 20 GiB"},
		},
		run: a.runClean,
	}
}

func (a *app) runClean(c *cli.Context) error {
	printer := resultPrinter{out: a.out, dryRun: c.Bool("dry-run"), showKept: c.NArg() > 0}
	a.observer.onExpired = printer.expired
	a.observer.onResult = printer.result
	if c.Bool("auto") {
		return a.runAutomaticClean(c, printer)
	}
	request, err := a.cleanRequest(c)
	if err != nil {
		return err
	}
	response, err := ask(c, a.passes, (*pass.Service).Clean, request)
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		a.sayShared(response.Shared)
		switch {
		case response.NotRun != "":
			a.out.Line(ui.Plain, "Nothing was changed.")
		case len(response.Results) == 0:
			a.sayEmpty(response.Scope)
		default:
			printer.summary(response.Results)
			a.sayOverruns(response.Overruns)
			if short := request.Free - max(response.Gain(), 0); short > 0 {
				a.out.Say(ui.Yellow, "That is %s short of %s. `%s` shows what a higher --pressure would free.",
					text.Size(short), text.Size(request.Free), text.Command("du"))
			}
		}
	})
}

func (a *app) cleanRequest(c *cli.Context) (pass.CleanRequest, error) {
	request := pass.CleanRequest{
		Worktrees: c.Args().Slice(),
		All:       c.Bool("all"),
		DryRun:    c.Bool("dry-run"),
		TrimOnly:  c.Bool("trim-only"),
	}
	if c.IsSet("trigger") {
		return request, a.usage("--trigger needs --auto")
	}
	if c.Bool("interactive") {
		if !ui.CanAsk(a.errs) {
			return request, fault.Usage("usage", "clean --interactive needs a terminal").
				Next("see the plan with `%s`, or name the worktrees", text.Command("clean", "-n"))
		}
		request.Pick = func(choices []pass.Choice) (bool, error) { return a.pick(c.Context, choices) }
	}
	if c.IsSet("free") {
		size, err := config.ParseSize(c.String("free"))
		if err != nil || size == 0 {
			return request, a.usage("--free cannot be %q: write a size such as 500m or 20g", c.String("free"))
		}
		request.Free = size
	}
	return request, nil
}

func (a *app) pick(ctx context.Context, choices []pass.Choice) (confirmed bool, err error) {
	rows := lists.Map(choices, func(choice pass.Choice) ui.Choice {
		options := lists.Map(choice.Offers, func(offer pass.Offer) ui.Option {
			return ui.Option{Name: string(offer.Action), Bytes: offer.Frees}
		})
		return ui.Choice{Name: choice.Name, Why: choice.Why, Size: choice.Size, Options: options, Picked: choice.Picked}
	})
	confirmed, err = a.errs.Pick(ctx, rows)
	for i, row := range rows {
		choices[i].Picked = row.Picked
	}
	return confirmed, err
}

func (a *app) runAutomaticClean(c *cli.Context, printer resultPrinter) error {
	if c.NArg() > 0 {
		return a.usage("clean does not take the argument %q", c.Args().First())
	}
	if err := a.exclude(c, "auto", "free", "trim-only", "interactive"); err != nil {
		return err
	}
	if err := a.process.BecomePass(c.IsSet("trigger")); err != nil {
		return err
	}
	commands, err := a.commandsFor(c, cmp.Or(c.String("trigger"), "auto"))
	if err != nil {
		return err
	}
	response, err := commands.Pass.CleanAutomatically(c.Context, c.Bool("dry-run"))
	if err != nil {
		return err
	}
	return a.reportOutcome(response, response.Outcome, func() {
		a.sayShared(response.Shared)
		if response.NotRun != "" {
			a.out.Say(ui.Plain, "Nothing was done: %s.", response.NotRun)
		} else {
			printer.summary(response.Results)
		}
	})
}
