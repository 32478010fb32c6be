package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/task"
	"worktree-care/internal/text"
	"worktree-care/internal/ui"
)

// worktreeJSON is a worktree as `list` and `status` give it.
type worktreeJSON struct {
	Path           text.Raw        `json:"path"`
	Repository     text.Raw        `json:"repository"`
	Branch         *text.Raw       `json:"branch"`
	Head           *text.Raw       `json:"head"`
	Work           *text.Raw       `json:"work"`
	Changed        int             `json:"changed"`
	Untracked      int             `json:"untracked"`
	Unpushed       int             `json:"unpushed"`
	Sparse         bool            `json:"sparse"`
	SparsePatterns []text.Raw      `json:"sparse_patterns"`
	Submodules     []text.Raw      `json:"submodules"`
	BuildOutput    []text.Raw      `json:"build_output"`
	LastActivity   *string         `json:"last_activity"`
	Bytes          bytesJSON       `json:"bytes"`
	Pressure       config.Pressure `json:"pressure"`
	Action         policy.Action   `json:"action"`
	Reason         policy.Reason   `json:"reason"`
	Detail         text.Raw        `json:"detail"`
	Hint           *text.Raw       `json:"hint"`
	Due            *string         `json:"due"`
	Record         *recordJSON     `json:"record"`
}

type bytesJSON struct {
	Total       int64 `json:"total"`
	BuildOutput int64 `json:"build_output"`
	Data        int64 `json:"data"`
	Reclaimable int64 `json:"reclaimable"`
}

func (b *bytesJSON) add(it reclaim.Item) {
	b.Total += it.Bytes.Total
	b.BuildOutput += it.Bytes.BuildOutput
	b.Data += it.Bytes.Data
	b.Reclaimable += it.Reclaimable()
}

func worktreeOf(it reclaim.Item) worktreeJSON {
	w := worktreeJSON{
		Path: text.Raw(it.Path), Repository: text.Raw(it.Repo.Path),
		Branch: text.OrNil(it.Head.Branch), Head: text.OrNil(string(it.Head.Commit)), Work: text.OrNil(string(it.Facts.Work)),
		Changed: it.Changed, Untracked: it.Untracked, Unpushed: it.Unpushed,
		Sparse: it.Sparse, SparsePatterns: text.Raws(it.SparsePatterns), Submodules: []text.Raw{}, BuildOutput: []text.Raw{},
		LastActivity: timeJSON(it.Facts.LastActivity), Pressure: it.Pressure,
		Action: it.Verdict.Action, Reason: it.Verdict.Reason, Detail: text.Raw(it.Verdict.Detail),
		Hint: text.OrNil(it.Verdict.Next), Due: timeJSON(it.Verdict.Due), Record: recordOf(it.Record),
	}
	w.Bytes.add(it)
	for _, s := range it.Submodules {
		w.Submodules = append(w.Submodules, text.Raw(s.Path))
	}
	for _, build := range it.BuildFolders {
		w.BuildOutput = append(w.BuildOutput, text.Raw(build.Path))
	}
	return w
}

var actionStyles = map[policy.Action]ui.Style{policy.Remove: ui.Green, policy.Trim: ui.Yellow, policy.Keep: ui.Dim}

// labels names each path by its shortest ending that no other has, which commands accept.
func labels(paths []string) map[string]string {
	endings := map[string]int{}
	each := func(path string, see func(ending string) bool) {
		for dir := filepath.Dir(path); dir != "/" && see(path[len(dir)+1:]); {
			dir = filepath.Dir(dir)
		}
	}
	for _, path := range paths {
		each(path, func(ending string) bool { endings[ending]++; return true })
	}
	names := map[string]string{}
	for _, path := range paths {
		names[path] = path
		each(path, func(ending string) bool {
			if endings[ending] == 1 && !strings.HasPrefix(ending, "-") {
				names[path] = ending
			}
			return names[path] == path
		})
	}
	return names
}

// labels names the worktrees of a scope.
func (s scope) labels() map[string]string {
	var paths []string
	for _, g := range s.groups {
		for _, w := range g.Worktrees {
			paths = append(paths, w.Path)
		}
	}
	return labels(paths)
}

type recordJSON struct {
	ID        string              `json:"id"`
	State     task.State          `json:"state"`
	Detail    *text.Raw           `json:"detail"`
	Mode      *text.Raw           `json:"mode"`
	Owned     bool                `json:"owned"`
	Branch    *text.Raw           `json:"branch"`
	Base      *text.Raw           `json:"base"`
	Target    *text.Raw           `json:"target"`
	Task      *text.Raw           `json:"task"`
	Ticket    *text.Raw           `json:"ticket"`
	Workspace *text.Raw           `json:"workspace"`
	TaskState *policy.TaskState   `json:"task_state"`
	Roots     map[string]text.Raw `json:"roots"`
	Conflicts []text.Raw          `json:"conflicts"`
	Created   *string             `json:"created"`
	Ended     *string             `json:"ended"`
}

func recordOf(m *task.Managed) *recordJSON {
	if m == nil {
		return nil
	}
	optional := func(r text.Raw) *text.Raw { return text.OrNil(string(r)) }
	r := &recordJSON{
		ID: m.ID, State: m.State, Detail: text.OrNil(m.Trouble), Mode: text.OrNil(string(m.Mode)), Owned: m.Owned,
		Branch: optional(m.Branch), Base: text.OrNil(string(m.Base)), Target: optional(m.Target),
		Task: optional(m.Task), Ticket: optional(m.Ticket), Workspace: optional(m.Workspace),
		Roots: map[string]text.Raw{}, Conflicts: append([]text.Raw{}, m.Conflicts...), Created: timeJSON(m.Created), Ended: timeJSON(m.Ended),
	}
	if m.HasTask() {
		r.TaskState = &m.TaskState
	}
	for _, root := range m.Roots {
		r.Roots[string(root.Name)] = root.Path
	}
	return r
}

func describeRecord(m *task.Managed) string {
	parts := []string{m.ID, string(m.State), string(m.Mode)}
	for _, label := range [][2]text.Raw{{"task", m.Task}, {"ticket", m.Ticket}, {"workspace", m.Workspace}, {"for", m.Target}} {
		if label[1] != "" {
			parts = append(parts, string(label[0]+" "+label[1]))
		}
	}
	return strings.Join(slices.DeleteFunc(append(parts, string(m.TaskState), m.Trouble), func(s string) bool { return s == "" }), ", ")
}
