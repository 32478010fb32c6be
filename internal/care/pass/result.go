package pass

import (
	"fmt"

	"worktree-care/internal/catalog"
	"worktree-care/internal/document"
	"worktree-care/internal/lists"
	"worktree-care/internal/plan"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
)

// Result is what happened to one worktree or, in a dry run, would.
type Result struct {
	Path   text.Raw      `json:"path"`
	Action policy.Action `json:"action"`
	Reason policy.Reason `json:"reason"`
	Detail text.Raw      `json:"detail"`
	Space
	Archive   *string   `json:"archive"`
	Error     *text.Raw `json:"error"`
	Signalled []Process `json:"stopped"`

	Name          string `json:"-"`
	DeletedBranch string `json:"-"`
	OnlyRecord    string `json:"-"` // the id of a record that had no worktree
	Stopped       bool   `json:"-"` // it was to go, and a guard kept it at the last moment
	Failure       error  `json:"-"` // the work was tried and went wrong

	verdict   policy.Verdict
	recordID  string
	stopAsked bool
}

// Process is one that `remove --stop` sent SIGTERM to.
type Process struct {
	PID  int      `json:"pid"`
	Name text.Raw `json:"name"`
}

func (r Result) changedSomething() bool {
	return r.Action != policy.Keep || r.Deleted > 0 || len(r.Signalled) > 0
}

// Response is the response of the commands that reclaim.
type Response struct {
	Results []Result `json:"results"`
	Expired []string `json:"expired"`
	DryRun  bool     `json:"dry_run"`
	Space            // of all the results together
	// Shared is what worktreeCare.share freed besides.
	Shared []Deduplication `json:"shared,omitempty"`
	document.Outcome

	Scope    scope.Summary  `json:"-"`
	Overruns []plan.Overrun `json:"-"`
	// NotRun says why there was no pass at all.
	NotRun string `json:"-"`
}

func newResponse(results []Result, expired []catalog.Dated, dryRun bool) *Response {
	return &Response{
		Space:   TotalOf(results),
		Results: append([]Result{}, results...),
		Expired: lists.Map(expired, func(d catalog.Dated) string { return d.ID }),
		DryRun:  dryRun,
	}
}

func newResult(path, name string, verdict policy.Verdict) Result {
	result := Result{
		Path:    text.Raw(path),
		Name:    name,
		Action:  verdict.Action,
		Reason:  verdict.Reason,
		Detail:  text.Raw(verdict.Detail),
		verdict: verdict,

		Signalled: []Process{},
	}
	if verdict.Reason == policy.PreRemoveFailed {
		result.Error = text.OrNil(verdict.Detail)
	}
	return result
}

// resultOf joins a plan with what came of it.
func resultOf(plan reclaim.Assessment, done reclaim.Result, names scope.ShortNames) Result {
	result := newResult(plan.Worktree.Path, names.Of(plan.Worktree.Path), done.Verdict)
	if done.Verdict.Action == plan.Verdict.Action && done.Failure == nil { // no deletion can measure this
		done.Space.InSnapshot = plan.Expected.InSnapshot
	}
	result.Space = spaceOf(done.Space)
	result.DeletedBranch = done.DeletedBranch
	for _, holder := range done.Stopped {
		result.Signalled = append(result.Signalled, Process{PID: holder.PID, Name: text.Raw(holder.Name)})
	}
	result.Stopped = plan.Verdict.Action != policy.Keep && done.Verdict.Action == policy.Keep &&
		done.Verdict.Reason != policy.Enough
	result.recordID = plan.Worktree.Facts.Task.RecordID
	result.stopAsked = plan.Worktree.Facts.StopAsked
	if done.Archive != nil {
		result.Archive = &done.Archive.ID
	}
	result.setFailure(done.Failure)
	return result
}

// ExpectedResult is what acting on the plan would give.
func ExpectedResult(plan reclaim.Assessment, names scope.ShortNames) Result {
	expected := reclaim.Result{Verdict: plan.Verdict, Space: plan.Expected.Space, Stopped: plan.ToStop()}
	return resultOf(plan, expected, names)
}

func (r *Result) setFailure(err error) {
	if err != nil {
		r.Failure = err
		r.Error = text.OrNil(err.Error())
	}
}

// FailuresOf has an error for each result whose work went wrong.
func FailuresOf(results []Result) []error {
	var problems []error
	for _, result := range results {
		if result.Failure != nil {
			problems = append(problems, fmt.Errorf("%s: %w", text.Tilde(string(result.Path)), result.Failure))
		}
	}
	return problems
}

// HadNothingToTrim reports whether a trim found nothing to take, or nothing whose taking would free space.
func (r Result) HadNothingToTrim() bool { return r.HadNoOutput() || r.Reason == policy.NoGain }

// HadNoOutput reports whether a trim found no build output.
func (r Result) HadNoOutput() bool { return r.Reason == policy.NoOutput }
