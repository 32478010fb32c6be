package reclaim

import (
	"errors"

	"worktree-care/internal/archive"
	"worktree-care/internal/fault"
	"worktree-care/internal/policy"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Result is what happened to one worktree.
type Result struct {
	Verdict       policy.Verdict // the last one reached; its action is what was done
	Space         Space
	Archive       *archive.Archive
	DeletedBranch string
	Stopped       []policy.Holder // the processes that were sent SIGTERM
	Failure       error           // the work was tried and went wrong
}

// guardError is a guard that stopped work which had begun.
type guardError struct{ verdict policy.Verdict }

func (g guardError) Error() string { return g.verdict.Detail }

func isGuard(err error) bool {
	_, ok := errors.AsType[guardError](err)
	return ok
}

func changedError(what string) error { return guardError{policy.KeepAsChanged(what)} }

// resultOfError is for a worktree that stays because of err. Planned is the verdict that it had.
func resultOfError(planned policy.Verdict, err error) Result {
	if guard, ok := errors.AsType[guardError](err); ok {
		return Result{Verdict: guard.verdict}
	}
	switch {
	case errors.Is(err, state.ErrBusy):
		finding := policy.Finding{Detail: err.Error(), Next: "wait for that to end"}
		return Result{Verdict: policy.KeepBecause(policy.Process, finding)}
	case errors.Is(err, ErrGone):
		finding := policy.Finding{Detail: err.Error(), Next: "see what happened: " + text.Command("log")}
		return Result{Verdict: policy.KeepBecause(policy.Missing, finding)}
	}
	return Result{Verdict: policy.KeepBecause(planned.Reason, planned.Finding), Failure: err}
}

// Refusal is the error for a verdict that stopped a command which named the worktree.
func Refusal(verb, path string, verdict policy.Verdict) *fault.Error {
	next := verdict.Next
	if verdict.Reason == policy.Reason(policy.Local) {
		next = "commit and push that work, or archive it and remove the worktree: " + text.Command("remove", "--force", path)
	}
	refusal := fault.Refused(string(verdict.Reason), "cannot %s %s: %s", verb, text.Tilde(path), verdict.Detail)
	return refusal.Naming(verdict.Items).Next("%s", next)
}
