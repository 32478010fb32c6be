// Package document has the parts of JSON documents that several commands share.
package document

import (
	"worktree-care/internal/fault"
	"worktree-care/internal/lists"
	"worktree-care/internal/text"
)

// Outcome is part of the response of a command that can fail in part. Alone, it is the document of one that failed.
type Outcome struct {
	Error    *Failure `json:"error,omitempty"` // the last of the problems
	Problems []error  `json:"-"`
}

// Failure is an error in JSON.
type Failure struct {
	Code    string     `json:"code"`
	Message text.Raw   `json:"message"`
	Hint    *text.Raw  `json:"hint"`
	Items   []text.Raw `json:"items"`
}

// OutcomeOf passes over the problems that are nil.
func OutcomeOf(problems ...error) Outcome {
	problems = lists.Filter(problems, func(problem error) bool { return problem != nil })
	if len(problems) == 0 {
		return Outcome{}
	}
	last := fault.From(problems[len(problems)-1])
	failure := Failure{
		Code:    last.Code,
		Message: text.Raw(last.Error()),
		Hint:    text.OrNil(last.Hint),
		Items:   text.Raws(last.Items),
	}
	return Outcome{Error: &failure, Problems: problems}
}
