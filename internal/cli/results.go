package cli

import (
	"cmp"
	"fmt"
	"path/filepath"

	"worktree-care/internal/archive"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// reporter words the results of `clean` and `remove` as they come.
type reporter struct {
	*app
	names  map[string]string
	dryRun bool
}

func (a *app) newReporter(s scope, dryRun bool) reporter { return reporter{a, s.labels(), dryRun} }

func (r reporter) verb(done, would string) string {
	if r.dryRun {
		return would
	}
	return done
}

func (r reporter) expired(archives []archive.Dated) {
	for _, d := range archives {
		if !r.line.json {
			r.out.Item(ui.Plain, "%s archive %s of %s (%s)", r.verb("Expired", "Would expire"), d.ID, filepath.Base(string(d.Path)), text.Size(d.Bytes()))
		}
	}
}

// result prints what happened. A worktree that the policy keeps is shown only if it was named.
func (r reporter) result(result reclaim.Result, named bool) {
	if r.line.json {
		return
	}
	name, v := cmp.Or(r.names[result.Path], result.Path), result.Verdict
	switch {
	case v.Action == policy.Remove && result.Admin == "" && result.Record != nil:
		r.out.Item(ui.Green, "%s the record %s, and no folder", r.verb("Removed", "Would remove"), result.Record.ID)
	case v.Action == policy.Remove:
		r.out.Item(ui.Green, "%s %s (%s): %s", r.verb("Removed", "Would remove"), name, text.Size(result.Freed), v.Detail)
		if result.BranchDeleted {
			r.out.Line(ui.Plain, "  deleted its branch %s", result.Head.Branch)
		}
		if result.Archive != nil {
			r.out.Line(ui.Plain, "  undo: %s", text.Command("restore", result.Archive.ID))
		}
	case v.Action == policy.Trim:
		r.out.Item(ui.Yellow, "%s %s (%s of build output): %s", r.verb("Trimmed", "Would trim"), name, text.Size(result.Freed), v.Detail)
	case result.Failure == nil && (named || result.Stopped):
		r.out.Item(ui.Plain, "%s %s: %s", r.verb("Kept", "Would keep"), name, v.Detail)
	}
}

// summary prints the totals, and returns the bytes freed.
func (r reporter) summary(results []reclaim.Result) (freed int64) {
	count := map[policy.Action]int{}
	for _, result := range results {
		freed += result.Freed
		count[result.Verdict.Action]++
	}
	r.out.Say(ui.Bold, "%s %s: %d removed, %d trimmed, %d kept.", r.verb("Freed", "Would free"), text.Size(freed), count[policy.Remove], count[policy.Trim], count[policy.Keep])
	if count[policy.Keep] > 0 {
		r.out.Say(ui.Plain, "`%s` says why each stays.", text.Command("list"))
	}
	return freed
}

func failures(results []reclaim.Result) (problems []error) {
	for _, result := range results {
		if result.Failure != nil {
			problems = append(problems, fmt.Errorf("%s: %w", text.Tilde(result.Path), result.Failure))
		}
	}
	return problems
}

type resultJSON struct {
	Path    text.Raw      `json:"path"`
	Action  policy.Action `json:"action"`
	Reason  policy.Reason `json:"reason"`
	Detail  text.Raw      `json:"detail"`
	Freed   int64         `json:"freed"`
	Archive *string       `json:"archive"`
	Error   *text.Raw     `json:"error"`
}

type resultsJSON struct {
	Results []resultJSON `json:"results"`
	Expired []string     `json:"expired"`
	DryRun  bool         `json:"dry_run"`
	outcome
}

func (r reporter) document(results []reclaim.Result, expired []archive.Dated, problem error) resultsJSON {
	return resultsJSON{mapped(results, resultOf), mapped(expired, func(d archive.Dated) string { return d.ID }), r.dryRun, outcomeOf(problem)}
}

func resultOf(r reclaim.Result) resultJSON {
	out := resultJSON{Path: text.Raw(r.Path), Action: r.Verdict.Action, Reason: r.Verdict.Reason, Detail: text.Raw(r.Verdict.Detail), Freed: r.Freed}
	if r.Archive != nil {
		out.Archive = &r.Archive.ID
	}
	if r.Failure != nil {
		out.Error = text.OrNil(r.Failure.Error())
	} else if r.Verdict.Reason == reclaim.PreRemoveFailed {
		out.Error = &out.Detail
	}
	return out
}
