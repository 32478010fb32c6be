// Package cli has one file for each command. It turns the flags into a request for package care, and
// the response into text or JSON.
package cli

import (
	"context"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/fault"
	"worktree-care/internal/ui"
)

// Process is what belongs to the whole process, and so to package main.
type Process interface {
	// BecomePass gives the process the lowest priority, and keeps its children's hooks from starting
	// more passes. With detach, it also leaves whoever started it.
	BecomePass(detach bool) error
}

// app is one run of the program.
type app struct {
	process   Process
	out, errs *ui.Output
	line      commandLine
	observer  *observer
	emitted   bool // the one JSON document is out
}

func (a *app) commands() []*command {
	return slices.Concat(
		group("Look", a.list(), a.status(), a.du(), a.log()),
		group("Reclaim", a.clean(), a.trim(), a.remove()),
		group("Undo", a.archive(), a.archives(), a.restore(), a.open()),
		group("Share", a.warm(), a.share()),
		group("Isolate",
			a.create(), a.compare(), a.validate(), a.integrate(), a.rebase(), a.finish(), a.abandon(), a.recover()),
		group("Set up", a.install(), a.uninstall(), a.doctor(), a.completion()),
		group("Plumbing", a.session(), a.hook(), a.complete()),
	)
}

// Main runs the program and returns its exit code.
func Main(ctx context.Context, args []string, process Process) int {
	a := &app{process: process}
	a.out, a.errs = ui.Streams()
	a.observer = &observer{app: a}
	err := a.run(ctx, args)
	if unwritten := a.out.Failure(); err == nil && unwritten != nil {
		err = fault.Failed("output", "the output could not be written: %v", unwritten).
			Next("send it somewhere else; whatever the command changed stays changed")
	}
	return a.exit(ctx, err)
}

func (a *app) run(ctx context.Context, args []string) error {
	commands := a.commands()
	var err error
	a.line, err = parse(commands, args)
	switch {
	case err != nil:
		return err
	case a.line.version:
		return a.version()
	case a.line.help:
		a.help(commands)
		return nil
	}
	chosen := a.line.command()
	// The command is known by now, so the library has only to read its flags.
	parser := &cli.App{
		Name:                      program,
		Flags:                     chosen.flags,
		HideHelp:                  true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {}, // exit codes are decided in exit
		OnUsageError:              func(_ *cli.Context, err error, _ bool) error { return a.usage("%w", err) },
		Action: func(c *cli.Context) error {
			if err := a.checkArguments(c); err != nil {
				return err
			}
			return chosen.run(c)
		},
	}
	return parser.RunContext(ctx, slices.Concat([]string{program}, a.line.flags, []string{"--"}, a.line.words))
}

// usage is the error for wrong arguments to the running command.
func (a *app) usage(format string, args ...any) error { return a.line.usage(format, args...) }

// userCommand is what follows "--". With --json, stdout is ours alone.
func (a *app) userCommand() reopen.Command {
	if a.line.json {
		return reopen.Command{Args: a.line.tail, Stdout: os.Stderr}
	}
	return reopen.Command{Args: a.line.tail, Stdout: os.Stdout}
}
