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

// TaskFacts is what is known of a worktree's record and task. The zero value is for one with neither.
type TaskFacts struct {
	RecordID string
	Corrupt  bool // the record cannot be read
	Adopted  bool // the record only holds the state of the task
	State    TaskState
	Ended    time.Time
	Orphan   bool   // it is under worktreeDir with no record, or the tracker does not know its ticket
	Doubt    string // why the tracker could not be asked

	BorrowsBranch bool // `new` was given a branch that was there already
}

// RemovesAtOnce reports whether a task's worktree goes as soon as the task is in that state.
func RemovesAtOnce(s config.Settings, state TaskState) bool {
	return state == TaskDone && s.RemoveOnDone
}

func (f Facts) idleSinceTaskEnded() bool {
	return f.Task.State.Ended() && !f.LastActivity.After(f.Task.Ended)
}

// taskPrefix starts the explanation of a removal that the task has a part in.
func (f Facts) taskPrefix() string {
	switch {
	case f.Task.Orphan:
		return "no known task; "
	case f.idleSinceTaskEnded():
		return "task " + string(f.Task.State) + "; "
	}
	return ""
}

// byTask applies the rules "task" and "attached", and reports whether one fits.
func (r Rules) byTask(f Facts) (Verdict, bool) {
	if r.Mode == Forced {
		return Verdict{}, false
	}
	task := f.Task
	inPass := !r.Mode.AskedFor()
	var verdict Verdict
	switch {
	case f.Has(Task):
		verdict = KeepBecause(Task, f.Findings[Task])
	case inPass && task.Doubt != "":
		return KeepBecause(Task, Finding{Detail: task.Doubt, Next: "mend worktreeCare.ticketCommand"}), true
	case inPass && task.State != "" && !task.State.Ended() && !task.Orphan:
		verdict = keepForOpenTask(task)
	case inPass && r.waitsAfterEnd(f):
		ended := "task " + string(task.State) + " " + r.ago(task.Ended)
		verdict = r.keepUntil(Task, ended, "keepDoneTask", r.endOfWaitAfterEnd(f))
	case f.Has(Attached):
		verdict = KeepBecause(Attached, f.Findings[Attached])
	default:
		return Verdict{}, false
	}
	return r.trimOrKeep(f, verdict), true
}

func keepForOpenTask(task TaskFacts) Verdict {
	detail := "its task is " + string(task.State)
	if task.State == TaskFailed {
		detail = "its task has failed"
	}
	return KeepBecause(Task, Finding{Detail: detail, Next: "end it: " + text.Command("finish", task.RecordID)})
}

// waitsAfterEnd reports whether the worktree of a task that has ended must still wait.
func (r Rules) waitsAfterEnd(f Facts) bool {
	if !f.Task.State.Ended() || f.Work == Finished || RemovesAtOnce(r.Settings, f.Task.State) {
		return false
	}
	if f.Work == Empty && r.isOver(f.LastActivity, r.waitOfEmpty()) {
		return false
	}
	return !r.isOver(f.Task.Ended, r.Settings.KeepDoneTask.At(r.Pressure))
}

// waitOfEmpty is how long an empty worktree with no task stays. Ending a task must not add to that.
func (r Rules) waitOfEmpty() time.Duration {
	return max(r.Settings.KeepPushed.At(r.Pressure), r.Settings.KeepRecent.At(r.Pressure))
}

// endOfWaitAfterEnd is the zero time for a wait that never ends.
func (r Rules) endOfWaitAfterEnd(f Facts) time.Time {
	due := config.After(f.Task.Ended, r.Settings.KeepDoneTask.At(r.Pressure))
	asEmpty := config.After(f.LastActivity, r.waitOfEmpty())
	if f.Work == Empty && !asEmpty.IsZero() && (due.IsZero() || asEmpty.Before(due)) {
		return asEmpty
	}
	return due
}
