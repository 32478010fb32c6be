// Package setup installs and uninstalls the hooks, shims and timer, and checks the whole set-up.
package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"worktree-care/internal/agent"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
	"worktree-care/internal/pathname"
	"worktree-care/internal/state"
)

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

func (in *Installer) record(path string, action Action, detail string) {
	in.Changes = append(in.Changes, Change{path, action, detail})
}

// recordOnce is for what a dry run comes by twice.
func (in *Installer) recordOnce(path string, action Action, detail string) {
	if !slices.Contains(in.Changes, Change{path, action, detail}) {
		in.record(path, action, detail)
	}
}

func (in *Installer) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(in.Notes, note) {
		in.Notes = append(in.Notes, note)
	}
}

func (in *Installer) check(err error) {
	if err != nil {
		in.Problems = append(in.Problems, err)
	}
}

// Plan says what to install or uninstall.
type Plan struct {
	Repos  []*git.Repo // the current one; for a global install, all that are known
	Global bool
	Light  *bool // nil keeps the kind of hooks that is installed
	Agents []agent.Agent
	Timer  bool
}

// Install does the plan. Twice is the same as once.
func (in *Installer) Install(ctx context.Context, p Plan) error {
	lock, err := in.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := in.writeShims(); err != nil {
		return err
	}
	if !in.DryRun {
		in.check(inuse.RememberHost(in.Dirs))
	}
	events, byConfig := eventsFor(in.light(ctx, p)), in.Git.AtLeast(git.ConfigHooks)
	var forOlderGit []string // the events that need a hook file too
	if byConfig {
		if older := git.OlderOnPath(ctx, git.ConfigHooks); older != "" {
			forOlderGit = events
			in.note("%s ignores hooks in config, so hook files are written too.", older)
		}
	}
	if p.Global {
		if !in.DryRun && !in.Dirs.Global().IsSet() {
			in.check(in.Dirs.Global().Set(time.Now()))
		}
		if byConfig {
			in.check(in.setConfigHooks(ctx, git.GlobalConfigFile(), events))
		} else {
			in.note("git %s has no global hooks that leave each repository's own running (%s has), so they went into each known repository. Run this again for new ones.", in.Git, git.ConfigHooks)
		}
	}
	for _, repo := range p.Repos {
		if !in.DryRun {
			in.check(in.Dirs.Repositories().Add(repo.GitDir))
		}
		switch {
		case !byConfig:
			in.setFileHooks(ctx, repo, events)
		case p.Global: // which covers it; hooks in its own config would only run twice
			in.check(in.setConfigHooks(ctx, repo.ConfigFile(), nil))
			in.setFileHooks(ctx, repo, forOlderGit)
		default:
			in.check(in.setConfigHooks(ctx, repo.ConfigFile(), events))
			in.setFileHooks(ctx, repo, forOlderGit)
		}
	}
	for _, a := range p.Agents {
		in.check(in.apply(shimEdit(in.Dirs, a)))
		if a.Shim.Note != "" {
			in.note("%s", a.Shim.Note)
		}
	}
	if p.Timer {
		in.installTimer(ctx)
	}
	return nil
}

func (in *Installer) light(ctx context.Context, p Plan) bool {
	if p.Light != nil {
		return *p.Light
	}
	const lightOnly = "post-commit"
	global, _ := git.GlobalConfigFile().Read(ctx) // setConfigHooks reports what cannot be read
	return inConfig(global, lightOnly) || slices.ContainsFunc(p.Repos, func(repo *git.Repo) bool {
		dirs, _ := repo.HookDirs()
		return hooked(repo, dirs[0], in.Git, lightOnly)
	})
}

// Uninstall undoes the plan. A global one, or one that takes the last repository, undoes everything. Archives stay.
func (in *Installer) Uninstall(ctx context.Context, p Plan) error {
	lock, err := in.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	installed, err := in.Dirs.Repositories().List()
	in.check(err)
	staying := slices.DeleteFunc(slices.Clone(installed), func(gitDir string) bool {
		gone := errors.Is(git.CheckGitDir(gitDir), git.ErrNoRepository)
		return gone || slices.ContainsFunc(p.Repos, func(r *git.Repo) bool { return r.GitDir == gitDir })
	})
	everything := p.Global || (len(staying) == 0 && len(p.Repos) > 0 && in.Dirs.Repositories().Has(p.Repos[0].GitDir) && !in.Dirs.Global().IsSet())
	for _, repo := range p.Repos {
		in.check(in.setConfigHooks(ctx, repo.ConfigFile(), nil))
		if everything || !sharesHooks(ctx, repo, staying) {
			in.setFileHooks(ctx, repo, nil)
		}
		if !in.DryRun {
			in.check(errors.Join(in.Dirs.Repositories().Forget(repo.GitDir), in.Dirs.Passed(repo.GitDir).Clear()))
		}
	}
	for _, a := range p.Agents {
		in.check(in.revert(shimEdit(in.Dirs, a)))
	}
	if p.Timer || everything {
		in.uninstallTimer(ctx)
	}
	if everything {
		in.removeRest(ctx, installed)
	}
	return nil
}

// removeRest takes out all that is left, wherever the ledger says that it went.
func (in *Installer) removeRest(ctx context.Context, installed []string) {
	in.check(in.setConfigHooks(ctx, git.GlobalConfigFile(), nil))
	for _, a := range agent.Installable() {
		in.check(in.revert(shimEdit(in.Dirs, a)))
	}
	in.revertLedger()
	in.removeShims()
	if in.DryRun {
		return
	}
	for _, gitDir := range installed {
		in.check(errors.Join(in.Dirs.Repositories().Forget(gitDir), in.Dirs.Passed(gitDir).Clear()))
	}
	if obstacles, _ := in.Dirs.Obstacles(); len(obstacles) > 0 { // a list that cannot be read is left alone
		in.check(in.Dirs.SetObstacles(nil))
	}
	d := in.Dirs
	for _, stamp := range []state.Stamp{d.Global(), d.InstalledOnHost(), d.Due(), d.Interval(), d.Last(), d.Now(), d.Claim()} {
		in.check(stamp.Clear())
	}
}

// sharesHooks reports whether one of the other repositories has the same core.hooksPath.
func sharesHooks(ctx context.Context, repo *git.Repo, others []string) bool {
	ours, _ := repo.HookDirs()
	return !pathname.Within(ours[0], repo.GitDir) && slices.ContainsFunc(others, func(gitDir string) bool {
		other, err := git.Open(ctx, gitDir)
		if err != nil {
			return false
		}
		theirs, _ := other.HookDirs()
		return theirs[0] == ours[0]
	})
}

func (in *Installer) lock(ctx context.Context) (*state.Lock, error) {
	if in.DryRun {
		return nil, nil
	}
	return in.Dirs.Lock(ctx, "install")
}

// scriptDir is where the scripts of package hooks are installed.
func scriptDir(d state.Dirs) string { return filepath.Join(d.Data, "hooks") }
