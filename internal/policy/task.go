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
	t := f.Task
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
	case !r.byHand() && r.waitsAfterEnd(f):
		v.Due = r.endOfWaitAfterEnd(f)
		v.Detail = "task " + string(t.State) + " " + text.FormatDuration(r.Now.Sub(t.Ended)) + " ago; " + r.until(v.Due)
		v.Next = waitOut("keepDoneTask", v.Due)
	case isAttached:
		v.Reason, v.Finding = Attached, attached
	default:
		return Verdict{}, false
	}
	return r.trimOrKeep(f, v), true
}

// waitsAfterEnd reports whether the worktree of a task that has ended must still wait.
func (r Rules) waitsAfterEnd(f Facts) bool {
	if !f.Task.State.Ended() || f.Work == Finished || (f.Task.State == TaskDone && r.Settings.RemoveOnDone) {
		return false
	}
	if f.Work == Empty && r.over(f.LastActivity, r.wouldWaitEmpty()) {
		return false
	}
	return !r.over(f.Task.Ended, r.Settings.KeepDoneTask.At(r.Pressure))
}

// wouldWaitEmpty is how long an empty worktree with no task stays. Ending a task must not add to that.
func (r Rules) wouldWaitEmpty() time.Duration {
	return max(r.Settings.KeepPushed.At(r.Pressure), r.Settings.KeepRecent.At(r.Pressure))
}

// endOfWaitAfterEnd is the zero time for a wait that never ends.
func (r Rules) endOfWaitAfterEnd(f Facts) time.Time {
	due := config.After(f.Task.Ended, r.Settings.KeepDoneTask.At(r.Pressure))
	asEmpty := config.After(f.LastActivity, r.wouldWaitEmpty())
	if f.Work == Empty && !asEmpty.IsZero() && (due.IsZero() || asEmpty.Before(due)) {
		return asEmpty
	}
	return due
}
