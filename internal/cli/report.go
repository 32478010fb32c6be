package cli

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"worktree-care/internal/care/reopen"
	"worktree-care/internal/document"
	"worktree-care/internal/fault"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// report prints a command's response: the document with --json, and otherwise what draw draws.
func (a *app) report(document any, draw func()) error {
	if !a.line.json {
		draw()
		return nil
	}
	a.emitted = true
	encoder := json.NewEncoder(a.out.File)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// reportOutcome is report for a command that can fail in part. It ends with the last problem.
func (a *app) reportOutcome(document any, outcome document.Outcome, draw func()) error {
	if err := a.report(document, draw); err != nil || len(outcome.Problems) == 0 {
		return err
	}
	last := len(outcome.Problems) - 1
	for _, problem := range outcome.Problems[:last] {
		a.complain(ui.Red, "error", problem)
	}
	return outcome.Problems[last]
}

// reportPath prints the path of a worktree or, after a user's command there, makes its exit code ours.
func (a *app) reportPath(document any, path text.Raw, command reopen.CommandResult) error {
	if command.ExitCode == nil {
		return a.report(document, func() { a.out.Path(string(path)) })
	}
	if command.StartError != nil {
		a.complain(ui.Red, "error", command.StartError)
	}
	if err := a.report(document, func() {}); err != nil {
		return err
	}
	return exitCode(*command.ExitCode)
}

// exitCode is that of a user's command, which has said for itself whatever went wrong.
type exitCode int

func (c exitCode) Error() string { return "exit code " + strconv.Itoa(int(c)) }

// exit is the one place where an error becomes words and an exit code.
func (a *app) exit(ctx context.Context, err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if ctx.Err() != nil {
		err = context.Canceled
	}
	if a.line.json && !a.emitted {
		_ = a.report(document.OutcomeOf(err), nil) // stderr has it too
	}
	a.complain(ui.Red, "error", err)
	return int(fault.From(err).Kind)
}

func (a *app) complain(style ui.Style, label string, err error) {
	f := fault.From(err)
	a.errs.Line(style, "%s: %s", label, f.Error())
	a.errs.Items(f.Items)
	if f.Hint != "" {
		a.errs.Line(ui.Yellow, "hint: %s", f.Hint)
	}
}
