package policy

import (
	"strings"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/text"
)

// TaskState is where a task stands.
type TaskState string

// The states of a task.
const (
	TaskOpen      TaskState = "open"
	TaskPending   TaskState = "pending"
	TaskFailed    TaskState = "failed"
	TaskDone      TaskState = "done"
	TaskCancelled TaskState = "cancelled"
)

// TaskStates lists them.
var TaskStates = []TaskState{TaskOpen, TaskPending, TaskFailed, TaskDone, TaskCancelled}

// ParseTaskState gives one spelling to a state as people write it. The result may be none of TaskStates.
func ParseTaskState(word string) TaskState {
	return TaskState(strings.Replace(strings.ToLower(word), "canceled", string(TaskCancelled), 1))
}

// Ended reports whether the task is over.
func (s TaskState) Ended() bool { return s == TaskDone || s == TaskCancelled }

// TaskFacts is what is known of a worktree's task. The zero value is for one with none.
type TaskFacts struct {
	State  TaskState
	Ended  time.Time
	Orphan bool   // it is under worktreeDir with no record, or the tracker does not know its ticket
	Doubt  string // why the tracker could not be asked
}

// restingSinceEnd reports whether the task has ended, and nothing has happened since.
func (f Facts) restingSinceEnd() bool {
	return f.Task.State.Ended() && !f.LastActivity.After(f.Task.Ended)
}

// byTask applies the rows task and attached, and reports whether one fits.
func (r Rules) byTask(f Facts) (Verdict, bool) {
	if r.Mode == Forced {
		return Verdict{}, false
	}
	t, wait := f.Task, r.Settings.KeepDoneTask.At(r.Pressure)
	amiss, isAmiss := f.Findings[Task]
	attached, isAttached := f.Findings[Attached]
	v := Verdict{Reason: Task}
	switch {
	case isAmiss:
		v.Finding = amiss
	case !r.byHand() && t.Doubt != "":
		return Verdict{Action: Keep, Reason: Task, Finding: Finding{Detail: t.Doubt, Next: "mend worktreeCare.ticketCommand"}}, true
	case !r.byHand() && t.State != "" && !t.State.Ended() && !t.Orphan:
		v.Detail, v.Next = "its task is "+string(t.State), "end it with `git worktree-care finish`"
		if t.State == TaskFailed {
			v.Detail = "its task has failed"
		}
	case !r.byHand() && t.State.Ended() && f.Work != Finished && !r.over(t.Ended, wait) && (t.State != TaskDone || !r.Settings.RemoveOnDone):
		v.Due = config.After(t.Ended, wait)
		v.Detail = "task " + string(t.State) + " " + text.Span(r.Now.Sub(t.Ended)) + " ago; " + r.until(v.Due)
		v.Next = waitOut("keepDoneTask", v.Due)
	case isAttached:
		v.Reason, v.Finding = Attached, attached
	default:
		return Verdict{}, false
	}
	return r.trimOrKeep(f, v), true
}
