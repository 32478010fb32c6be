package care

import (
	"encoding/json"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/policy"
	"worktree-care/internal/review"
	"worktree-care/internal/state"
	"worktree-care/internal/task"
)

// The types of the packages beneath that requests and responses use.
type (
	// Pressure is how full a disk is.
	Pressure = config.Pressure
	// Action is what a verdict says to do.
	Action = policy.Action
	// Work is where a worktree's work stands.
	Work = policy.Work
	// TaskState is where a task stands.
	TaskState = policy.TaskState
	// Mode is how a task may use its worktree.
	Mode = task.Mode
	// Labels say what a managed worktree is for.
	Labels = task.Labels
	// Strategy is how work goes into its target branch.
	Strategy = review.Strategy
	// RebaseAction is one step of a rebase.
	RebaseAction = review.RebaseAction
	// OID is the full name of a git object.
	OID = git.OID
	// Event is one line of the log.
	Event = state.Event
	// EventKind is what an event records.
	EventKind = state.EventKind
)

// The values of those types that are shown apart from the others.
const (
	Keep   = policy.Keep
	Trim   = policy.Trim
	Remove = policy.Remove

	Finished = policy.Finished
	Local    = policy.Local

	Normal   = config.Normal
	High     = config.High
	Critical = config.Critical

	Squash = review.Squash

	StaleLocked = policy.StaleLocked

	EventFailure = state.Failure
	EventRemoved = state.Removed
	EventTrimmed = state.Trimmed
)

// The words that flags and arguments take.
var (
	Pressures     = config.Pressures
	TaskStates    = policy.TaskStates
	Modes         = task.Modes
	Strategies    = []Strategy{review.Adopt, review.Apply, review.Merge, review.Squash}
	RebaseActions = []RebaseAction{review.Start, review.Continue, review.Abort}
)

// ParseTaskState gives one spelling to a state as people write it. The result may be none of TaskStates.
func ParseTaskState(word string) TaskState { return policy.ParseTaskState(word) }

// ParseSize reads a size such as 512m or 1.5 GiB.
func ParseSize(value string) (int64, error) { return config.ParseSize(value) }

// ParseAge reads a duration such as 36h or 2 weeks.
func ParseAge(value string) (time.Duration, error) { return config.ParseAge(value) }

// ParseAgeToDrop is ParseAge, but refuses the unit m, which may be meant as months.
func ParseAgeToDrop(value string) (time.Duration, error) { return config.ParseAgeToDrop(value) }

// ParseSwitch reads one of git's words for yes or no.
func ParseSwitch(value string) (on, valid bool) { return git.Setting{Value: value}.Bool() }

// Time is null in JSON if it is zero, and otherwise RFC 3339 to the second.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return json.Marshal(t.UTC().Format(time.RFC3339))
}

// mapped converts a list, and never returns nil, so that an empty one is [] in JSON.
func mapped[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// filtered returns the items that pass the test, in a new list.
func filtered[T any](list []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range list {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// ReasonRequested is the Reason of an event that a command was asked for by name, and no pass chose.
const ReasonRequested = string(policy.Requested)
