package policy_test

import (
	"testing"
	"time"

	"worktree-care/internal/config"
	"worktree-care/internal/policy"
)

func TestTaskRows(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	ago := func(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }
	done := func(hours int) policy.TaskFacts { return policy.TaskFacts{State: policy.TaskDone, Ended: ago(hours)} }
	for name, c := range map[string]struct {
		task     policy.TaskFacts
		work     policy.Work
		idle     int
		finding  policy.Reason
		mode     policy.Mode
		pressure config.Pressure
		want     string
	}{
		"open":                       {task: policy.TaskFacts{State: policy.TaskOpen}, work: policy.Finished, idle: 30, want: "keep task"},
		"failed and long idle":       {task: policy.TaskFacts{State: policy.TaskFailed}, work: policy.Local, idle: 999, want: "trim task"},
		"open, by hand":              {task: policy.TaskFacts{State: policy.TaskOpen}, work: policy.Pushed, mode: policy.ByHand, want: "remove pushed"},
		"just done and finished":     {task: done(0), work: policy.Finished, want: "remove finished"},
		"used after its end":         {task: done(2), work: policy.Finished, idle: 1, want: "keep recent"},
		"done 11 h ago":              {task: done(11), work: policy.Local, idle: 999, want: "keep task"},
		"done 12 h ago":              {task: done(12), work: policy.Local, idle: 12, want: "trim task"},
		"done 7 d ago":               {task: done(168), work: policy.Local, idle: 168, want: "remove local"},
		"done 7 d ago, used since":   {task: done(168), work: policy.Local, idle: 100, want: "trim waiting"},
		"done 1 d ago, critical":     {task: done(24), work: policy.Local, idle: 24, pressure: config.Critical, want: "remove local"},
		"the tracker failed":         {task: policy.TaskFacts{State: policy.TaskDone, Ended: ago(999), Doubt: "x"}, work: policy.Finished, idle: 999, want: "keep task"},
		"orphan for 71 h":            {task: policy.TaskFacts{Orphan: true}, work: policy.Finished, idle: 71, want: "keep waiting"},
		"orphan ticket for 72 h":     {task: policy.TaskFacts{State: policy.TaskOpen, Orphan: true}, work: policy.Pushed, idle: 72, want: "remove pushed"},
		"orphan with local work":     {task: policy.TaskFacts{Orphan: true}, work: policy.Local, idle: 72, want: "trim waiting"},
		"empty, and just finished":   {task: done(0), work: policy.Empty, idle: 72, want: "remove empty"},
		"empty, and not idle enough": {task: done(0), work: policy.Empty, idle: 71, want: "keep task"},
		"attached":                   {task: done(999), work: policy.Finished, idle: 999, finding: policy.Attached, want: "trim attached"},
		"attached, by hand":          {work: policy.Finished, finding: policy.Attached, mode: policy.ByHand, want: "keep attached"},
		"attached, forced":           {work: policy.Local, finding: policy.Attached, mode: policy.Forced, want: "remove local"},
		"drifted, by hand":           {work: policy.Finished, finding: policy.Task, mode: policy.ByHand, want: "keep task"},
		"done, but a process is in":  {task: done(999), work: policy.Finished, idle: 999, finding: policy.Process, want: "keep process"},
	} {
		facts := policy.Facts{Findings: policy.Findings{c.finding: {}}, Work: c.work, LastActivity: ago(c.idle), HasBuildOutput: true, Task: c.task}
		v := policy.Rules{Settings: config.Defaults(), Pressure: c.pressure, Mode: c.mode, Now: now}.Decide(facts)
		if got := string(v.Action) + " " + string(v.Reason); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
