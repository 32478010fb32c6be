package cli

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"worktree-care/internal/fault"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// report prints a command's result: the document with --json, and otherwise what draw draws.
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

// outcome is embedded in the document of a command that can fail in part.
type outcome struct {
	Error *failureJSON `json:"error,omitempty"`
}

type failureJSON struct {
	Code    string     `json:"code"`
	Message text.Raw   `json:"message"`
	Hint    *text.Raw  `json:"hint"`
	Items   []text.Raw `json:"items"`
}

func outcomeOf(err error) outcome {
	if err == nil {
		return outcome{}
	}
	f := fault.From(err)
	return outcome{&failureJSON{Code: f.Code, Message: text.Raw(f.Error()), Hint: text.OrNil(f.Hint), Items: text.Raws(f.Items)}}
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
		_ = a.report(outcomeOf(err), nil)
	}
	a.complain(ui.Red, "error", err)
	return int(fault.From(err).Kind)
}

func (a *app) warn(err error) { a.complain(ui.Yellow, "warning", err) }

func (a *app) complain(style ui.Style, label string, err error) {
	f := fault.From(err)
	a.errs.Line(style, "%s: %s", label, f.Error())
	a.errs.Items(f.Items)
	if f.Hint != "" {
		a.errs.Line(ui.Yellow, "hint: %s", f.Hint)
	}
}

// lastOf warns of all problems but the last, and returns that one to end the command with.
func (a *app) lastOf(problems []error) error {
	if len(problems) == 0 {
		return nil
	}
	for _, problem := range problems[:len(problems)-1] {
		a.complain(ui.Red, "error", problem)
	}
	return problems[len(problems)-1]
}

// timeJSON gives null for the zero time.
func timeJSON(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339))
}

func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func sizeOrDash(bytes int64) string {
	if bytes == 0 {
		return "-"
	}
	return text.Size(bytes)
}
