// Package cli has one thin file for each command: it reads the arguments, calls the packages
// beneath, and words the result.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/proc"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/setup"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// app is one run of the program.
type app struct {
	out, errs *ui.Output
	line      commandLine
	engine    *reclaim.Engine
	git       git.Version
	emitted   bool // the one JSON document is out
}

func (a *app) commands() []*cli.Command {
	return slices.Concat(
		group("Look", a.list(), a.status(), a.du(), a.log()),
		group("Reclaim", a.clean(), a.remove()),
		group("Undo", a.archive(), a.archives(), a.restore(), a.open()),
		group("Isolate", a.create(), a.compare(), a.validate(), a.integrate(), a.rebase(), a.finish(), a.abandon(), a.recover()),
		group("Set up", a.install(), a.uninstall(), a.doctor(), a.completion()),
		group("Plumbing", a.session(), a.hook(), a.complete()),
	)
}

// Main runs the program and returns its exit code.
func Main(args []string) int {
	a, ctx := new(app), context.Background()
	a.out, a.errs = ui.Streams()
	commands := a.commands()
	var err error
	switch a.line, err = parse(commands, args); {
	case err != nil:
	case a.line.version:
		err = a.version()
	case a.line.help:
		a.help(commands)
	default:
		return a.run(ctx, commands)
	}
	return a.exit(ctx, err)
}

func (a *app) run(ctx context.Context, commands []*cli.Command) int {
	ctx, stop := signal.NotifyContext(ctx, proc.StopSignals()...)
	defer stop()
	// Without this, `clean | head` would kill a removal half way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return a.exit(ctx, (&cli.App{
		Name: program, Commands: commands, HideHelp: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*cli.Context, error) {}, // exit codes are decided in exit
	}).RunContext(ctx, a.line.arguments()))
}

// group gives commands their heading in the help, and what all have in common.
func group(category string, commands ...*cli.Command) []*cli.Command {
	for _, command := range commands {
		command.Category, command.HideHelp = category, true
		command.Flags = append(command.Flags,
			&cli.BoolFlag{Name: "json", Usage: "print one JSON document"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "`FORMAT` is json or table"},
		)
		command.OnUsageError = func(c *cli.Context, err error, _ bool) error { return usage(c, "%w", err) }
		group(category, command.Subcommands...)
	}
	return commands
}

// usage is the error for wrong arguments to the running command.
func usage(c *cli.Context, format string, args ...any) error {
	return fault.Usage("usage", format, args...).Next("see %s -h", c.Command.HelpName)
}

// arity is how many arguments a command takes.
type arity struct{ least, most int }

const many = 1 << 30

var outputFormats = []string{"json", "table"}

// looking wraps a command that changes nothing, and so does not even settle interrupted work.
func (a *app) looking(n arity, run cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := a.prepareForGit(c, n); err != nil {
			return err
		}
		for _, path := range a.engine.Unsettled() {
			a.errs.Line(ui.Yellow, "note: work on %s is under way or was interrupted; if so, `%s` settles it", text.Tilde(path), text.Command("clean"))
		}
		return run(c)
	}
}

// acting wraps a command that changes things. With --dry-run it only looks.
func (a *app) acting(n arity, run cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		standing := func(c *cli.Context) error {
			a.engine.Cwd = pathname.Real(".")
			return run(c)
		}
		if c.Bool("dry-run") {
			return a.looking(n, standing)(c)
		}
		if err := a.prepareForGit(c, n); err != nil {
			return err
		}
		if err := a.refuseRoot(); err != nil {
			return err
		}
		a.engine.Recover(c.Context)
		if err := setup.Refresh(a.engine.Dirs); err != nil {
			a.warn(err)
		}
		return standing(c)
	}
}

// refuseRoot stops root before it writes in another user's home or repository.
func (a *app) refuseRoot() error {
	if err := a.engine.Dirs.RefuseSudo(); err != nil {
		return err
	}
	return state.RefuseRoot(inventory.GitDirAt(git.CheckoutOf(pathname.Real("."))))
}

func (a *app) prepare(c *cli.Context, n arity) error {
	switch {
	case c.NArg() < n.least:
		return usage(c, "%s needs %s", c.Command.Name, c.Command.ArgsUsage)
	case c.NArg() > n.most && c.IsSet("agents"):
		return usage(c, "the names follow an equals sign: --agents=%s", strings.Join(c.Args().Slice(), ","))
	case c.NArg() > n.most:
		return usage(c, "%s does not take the argument %q", c.Command.Name, c.Args().Get(n.most))
	case slices.Contains(c.Args().Slice(), ""):
		return usage(c, "an argument is empty")
	}
	pressure, err := choice(c, "pressure", config.Pressures...)
	if err != nil {
		return err
	}
	if _, err := choice(c, "output", outputFormats...); err != nil {
		return err
	}
	dirs, err := state.FindDirs()
	if err != nil {
		return err
	}
	a.engine = &reclaim.Engine{Dirs: dirs, Trigger: c.Command.Name, Pressure: pressure, Warn: a.warn}
	return nil
}

// prepareForGit also makes sure that there is a git which we can use.
func (a *app) prepareForGit(c *cli.Context, n arity) (err error) {
	if err = a.prepare(c, n); err == nil {
		a.git, err = git.Installed(c.Context)
	}
	return err
}

// choice reads a flag that takes one of a few words, in any letter case. Unset, it is "".
func choice[T ~string](c *cli.Context, flag string, allowed ...T) (T, error) {
	if value := c.String(flag); value != "" || c.IsSet(flag) {
		return oneOf(c, "--"+flag, value, allowed...)
	}
	return "", nil
}

func oneOf[T ~string](c *cli.Context, what, value string, allowed ...T) (T, error) {
	if word := T(strings.ToLower(strings.TrimSpace(value))); slices.Contains(allowed, word) {
		return word, nil
	}
	return "", usage(c, "%s is one of %s, not %q", what, strings.Trim(fmt.Sprint(allowed), "[]"), value)
}

func allFlag() cli.Flag {
	return &cli.BoolFlag{Name: "all", Aliases: []string{"a"}, Usage: "cover every known repository"}
}

func pressureFlag() cli.Flag {
	return &cli.StringFlag{Name: "pressure", Usage: "judge as if the disk's pressure were `LEVEL`: normal, high or critical"}
}

func dryRunFlag() cli.Flag {
	return &cli.BoolFlag{Name: "dry-run", Aliases: []string{"n"}, Usage: "show what would happen, and change nothing"}
}

func forceFlag(usage string) cli.Flag {
	return &cli.BoolFlag{Name: "force", Aliases: []string{"f"}, Usage: usage}
}
