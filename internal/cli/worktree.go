package cli

import (
	"path/filepath"
	"strings"

	"worktree-care/internal/config"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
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
	Record         *struct{}       `json:"record"`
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
		Hint: text.OrNil(it.Verdict.Next), Due: timeJSON(it.Verdict.Due),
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
