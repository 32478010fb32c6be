// Package fault defines the errors that users see: a cause, a next step and an exit code.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// Kind is the exit code that an error leads to.
type Kind int

// The kinds of error.
const (
	KindFailed  Kind = 1
	KindUsage   Kind = 2
	KindRefused Kind = 3
)

// Error is a failure with advice.
type Error struct {
	Kind  Kind
	Code  string   // stable, for scripts
	Items []string // the files or matches that the message speaks of
	Hint  string
	cause error
}

func (e *Error) Error() string { return e.cause.Error() }
func (e *Error) Unwrap() error { return e.cause }

// Failed is for work that was tried and did not succeed.
func Failed(code, format string, args ...any) *Error {
	return &Error{Kind: KindFailed, Code: code, cause: fmt.Errorf(format, args...)}
}

// Usage is for a wrong command line or config.
func Usage(code, format string, args ...any) *Error {
	return &Error{Kind: KindUsage, Code: code, cause: fmt.Errorf(format, args...)}
}

// Refused is for a guard that stopped the work before anything changed.
func Refused(code, format string, args ...any) *Error {
	return &Error{Kind: KindRefused, Code: code, cause: fmt.Errorf(format, args...)}
}

// Next sets what the user should do.
func (e *Error) Next(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Naming sets the items.
func (e *Error) Naming(items []string) *Error {
	e.Items = items
	return e
}

// From gives any error a kind, a code and a next step.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		wrapped := *known
		wrapped.cause = err
		return &wrapped
	}
	switch {
	case errors.Is(err, context.Canceled):
		return Failed("interrupted", "interrupted").Next("run the command again to go on")
	case errors.Is(err, syscall.ENOSPC):
		return Failed("disk-full", "%w", err).Next("make room first: git worktree-care clean --trim-only")
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return Failed("permission", "%w", err).Next("check the owner and mode of that path, then run the command again")
	}
	return Failed("failed", "%w", err).Next("mend the cause and run the command again")
}

// Is reports whether err carries the given code.
func Is(err error, code string) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}
