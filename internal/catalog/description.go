package catalog

import (
	"worktree-care/internal/archive"
	"worktree-care/internal/document"
	"worktree-care/internal/git"
	"worktree-care/internal/lists"
	"worktree-care/internal/policy"
	"worktree-care/internal/text"
)

// Description is an archive as commands give it.
type Description struct {
	ID         string        `json:"id"`
	Path       text.Raw      `json:"path"`
	Repository text.Raw      `json:"repository"`
	Branch     *text.Raw     `json:"branch"`
	Head       git.OID       `json:"head"`
	Ref        string        `json:"ref"`
	Dir        text.Raw      `json:"dir"`
	Bytes      int64         `json:"bytes"`
	SoleCopy   bool          `json:"sole_copy"`
	Reason     policy.Reason `json:"reason"`
	Summary    text.Raw      `json:"summary"`
	Created    document.Time `json:"created"`
	Expires    document.Time `json:"expires"`
	// Dependencies are the folders that it holds whole.
	Dependencies []text.Raw `json:"dependencies"`

	Needed bool `json:"-"` // it stays while a worktree lacks one of those folders
	Stray  bool `json:"-"` // it has no branch, head or ref
}

// Describe gives an archive as commands show it.
func Describe(d Dated) Description {
	whole := lists.Filter(d.Dependencies, archive.Dependency.IsWhole)
	ref := ""
	if d.Kind == archive.OfWorktree {
		ref = d.Ref()
	}
	return Description{
		ID:           d.ID,
		Path:         d.Path,
		Repository:   d.Repository,
		Branch:       text.OrNil(string(d.Branch)),
		Head:         d.Head,
		Ref:          ref,
		Dir:          text.Raw(d.Dir),
		Bytes:        d.Bytes(),
		SoleCopy:     d.Life.IsOnlyCopy,
		Reason:       d.Reason,
		Summary:      d.Summary,
		Created:      document.Time{Time: d.Created},
		Expires:      document.Time{Time: d.Life.At},
		Dependencies: lists.Map(whole, func(folder archive.Dependency) text.Raw { return folder.Path }),
		Needed:       d.Needed,
		Stray:        d.IsStray(),
	}
}
