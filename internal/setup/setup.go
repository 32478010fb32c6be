// Package setup installs and uninstalls what starts automatic passes, and checks the whole set-up.
//
// A "script" is a shell file of package hooks, installed in the data folder. Three things call the scripts:
// git's hooks, which are in git's config or in hook files; a "shim", which is an agent's session hook; and the timer.
// Each change to a file of the user's is an edit, and the ledger remembers how to undo it.
package setup

import (
	"context"
	"slices"

	"worktree-care/internal/agent"
	"worktree-care/internal/git"
	"worktree-care/internal/state"
)

// Plan says what to install or uninstall.
type Plan struct {
	Repos  []*git.Repo // the current one; for a global install, all that are known
	Global bool
	Light  *bool // nil keeps the kind of hooks that is installed
	Agents []agent.Agent
	Timer  bool
	Skill  bool
}

// StartsPasses reports whether the plan has anything that starts a pass. The skill alone does not.
func (p Plan) StartsPasses() bool {
	return len(p.Repos) > 0 || p.Global || p.Timer || len(p.Agents) > 0
}

// Action is what was done to a file.
type Action string

// The actions.
const (
	Create    Action = "create"
	Edit      Action = "edit"
	Delete    Action = "delete"
	Unchanged Action = "unchanged"
	// ByHand is a file that was left alone: the detail says what its owner can do.
	ByHand Action = "by-hand"
)

// Change is one thing that was done or, in a dry run, would be.
type Change struct {
	Path   string
	Action Action
	Detail string
}

// Installer changes the set-up, and collects what it did.
type Installer struct {
	Dirs   state.Dirs
	Git    git.Version
	DryRun bool

	Changes  []Change
	Notes    []string
	Problems []error // each stopped one part, and no other
}

func (in *Installer) addChange(path string, action Action, detail string) {
	in.Changes = append(in.Changes, Change{Path: path, Action: action, Detail: detail})
}

// addChangeOnce is for a file that an uninstall can reach twice: by its usual place, and through the
// ledger, which a dry run does not empty as it goes.
func (in *Installer) addChangeOnce(path string, action Action, detail string) {
	if !slices.Contains(in.Changes, Change{Path: path, Action: action, Detail: detail}) {
		in.addChange(path, action, detail)
	}
}

func (in *Installer) addNote(note string) {
	if !slices.Contains(in.Notes, note) {
		in.Notes = append(in.Notes, note)
	}
}

// keepGoing notes the error of one part, if there is one, so that the other parts can still be done.
func (in *Installer) keepGoing(err error) {
	if err != nil {
		in.Problems = append(in.Problems, err)
	}
}

// lock keeps out other installs and uninstalls. A dry run gets a nil lock, which is safe to release.
func (in *Installer) lock(ctx context.Context) (*state.Lock, error) {
	if in.DryRun {
		return nil, nil
	}
	return in.Dirs.Lock(ctx, "install")
}
