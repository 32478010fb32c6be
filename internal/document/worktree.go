package document

import (
	"cmp"

	"worktree-care/internal/config"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/reclaim"
	"worktree-care/internal/scope"
	"worktree-care/internal/text"
	"worktree-care/internal/trimnote"
)

// Worktree is a worktree as `list` and `status` give it.
type Worktree struct {
	Path           text.Raw        `json:"path"`
	Repository     text.Raw        `json:"repository"`
	Branch         *text.Raw       `json:"branch"`
	Head           *text.Raw       `json:"head"`
	Work           *text.Raw       `json:"work"`
	Changed        int             `json:"changed"`
	Untracked      int             `json:"untracked"`
	Unpushed       int             `json:"unpushed"`
	UpstreamGone   bool            `json:"upstream_gone"`
	Sparse         bool            `json:"sparse"`
	SparsePatterns []text.Raw      `json:"sparse_patterns"`
	Submodules     []text.Raw      `json:"submodules"`
	BuildOutput    []text.Raw      `json:"build_output"`
	Trimmed        []text.Raw      `json:"trimmed"`
	LastActivity   Time            `json:"last_activity"`
	Bytes          Bytes           `json:"bytes"`
	Pressure       config.Pressure `json:"pressure"`
	Action         policy.Action   `json:"action"`
	Reason         policy.Reason   `json:"reason"`
	Detail         text.Raw        `json:"detail"`
	Hint           *text.Raw       `json:"hint"`
	Due            Time            `json:"due"`
	RemovalDue     Time            `json:"removal_due"`
	Budget         *text.Raw       `json:"budget"`
	Record         *Record         `json:"record"`

	Name       string        `json:"-"` // the shortest that commands accept
	Checkout   git.Head      `json:"-"`
	WorkDetail string        `json:"-"`
	Brief      string        `json:"-"` // Detail without the work and the wait
	StaysAs    policy.Reason `json:"-"` // what keeps it in the end, if it has no RemovalDue
}

// WorktreeOf describes a worktree with its verdict.
func WorktreeOf(a reclaim.Assessment, names scope.ShortNames) Worktree {
	w := a.Worktree
	out := Worktree{
		Path:           text.Raw(w.Path),
		Repository:     text.Raw(w.Repo.Path),
		Branch:         text.OrNil(w.Head.Branch),
		Head:           text.OrNil(string(w.Head.Commit)),
		Work:           text.OrNil(string(w.Facts.Work)),
		Changed:        w.Changed,
		Untracked:      w.Untracked,
		Unpushed:       w.Unpushed,
		UpstreamGone:   w.UpstreamGone(),
		WorkDetail:     w.Facts.WorkDetail,
		Sparse:         w.Sparse,
		SparsePatterns: text.Raws(w.SparsePatterns),
		Submodules:     lists.Map(w.Submodules, func(m inventory.Submodule) text.Raw { return text.Raw(m.Path) }),
		BuildOutput:    lists.Map(w.AllBuildFolders(), func(b inventory.BuildFolder) text.Raw { return text.Raw(b.Path) }),
		Trimmed:        lists.Map(w.Trimmed(), func(f trimnote.Folder) text.Raw { return f.Path }),
		LastActivity:   Time{w.Facts.LastActivity},
		Pressure:       a.Pressure,
		Record:         RecordOf(a.Record),
		Name:           names.Of(w.Path),
		Checkout:       w.Head,
	}
	out.Bytes = BytesOf(a)
	out.SetVerdict(a.Verdict)
	forecast := a.Forecast()
	out.RemovalDue = Time{forecast.Removal}
	out.StaysAs = forecast.StaysAs
	return out
}

// SetVerdict fills in the fields that the verdict gives.
func (w *Worktree) SetVerdict(v policy.Verdict) {
	w.Action = v.Action
	w.Reason = v.Reason
	w.Detail = text.Raw(v.Detail)
	w.Brief = cmp.Or(v.Brief, v.Detail)
	w.Hint = text.OrNil(v.Next)
	w.Due = Time{v.Due}
	w.Budget = text.OrNil(v.Budget)
}
