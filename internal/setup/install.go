package setup

import (
	"context"
	"fmt"
	"time"

	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
)

// Install carries out the plan. Running it again changes nothing.
func (in *Installer) Install(ctx context.Context, plan Plan) error {
	lock, err := in.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	defer in.syncChanges()

	if err := in.writeScripts(); err != nil {
		return err
	}
	if !in.DryRun {
		in.keepGoing(inuse.RememberHost(in.Dirs))
	}
	in.installGitHooks(ctx, plan)
	for _, a := range plan.Agents {
		in.keepGoing(in.apply(shimEdit(in.Dirs, a)))
		if a.Shim.Note != "" {
			in.addNote(a.Shim.Note)
		}
	}
	if plan.Skill {
		in.installSkill()
	}
	if plan.Timer {
		in.installTimer(ctx, systemScheduler(in.Dirs))
	}
	return nil
}

// installGitHooks prefers hooks in git's config, which touch no hook of the user's. Hook files serve older gits.
func (in *Installer) installGitHooks(ctx context.Context, plan Plan) {
	events := fullEvents
	if in.wantsLightHooks(ctx, plan) {
		events = lightEvents
	}
	fileEvents := in.eventsNeedingFiles(ctx, events)
	repoConfigEvents := events
	if plan.Global {
		in.installGlobalHooks(ctx, events)
		repoConfigEvents = nil // with the global ones, they would run twice
	}
	for _, repo := range plan.Repos {
		if !in.DryRun {
			in.keepGoing(in.Dirs.Repositories().Add(repo.GitDir))
		}
		if in.Git.AtLeast(git.ConfigHooks) {
			in.keepGoing(in.setConfigHooks(ctx, repo.ConfigFile(), repoConfigEvents))
		}
		in.setFileHooks(ctx, repo, fileEvents)
	}
}

// eventsNeedingFiles returns the events if some git here ignores hooks in config, and otherwise none.
func (in *Installer) eventsNeedingFiles(ctx context.Context, events []string) []string {
	if !in.Git.AtLeast(git.ConfigHooks) {
		return events
	}
	olderGit := git.OlderOnPath(ctx, git.ConfigHooks)
	if olderGit == "" {
		return nil
	}
	in.addNote(olderGit + " ignores hooks in config, so hook files are written too.")
	return events
}

func (in *Installer) installGlobalHooks(ctx context.Context, events []string) {
	if !in.DryRun && !in.Dirs.Global().IsSet() {
		in.keepGoing(in.Dirs.Global().Set(time.Now()))
	}
	if !in.Git.AtLeast(git.ConfigHooks) {
		const format = "git %s has no global hooks that leave each repository's own running (%s has), " +
			"so they went into each known repository. Run this again for new ones."
		in.addNote(fmt.Sprintf(format, in.Git, git.ConfigHooks))
		return
	}
	in.keepGoing(in.setConfigHooks(ctx, git.GlobalConfigFile(), events))
}

// wantsLightHooks follows the plan if it says, and otherwise what is installed already.
func (in *Installer) wantsLightHooks(ctx context.Context, plan Plan) bool {
	if plan.Light != nil {
		return *plan.Light
	}
	const onlyInLight = "post-commit"
	global, _ := git.GlobalConfigFile().Read(ctx) // setConfigHooks reports what cannot be read
	if hasConfigHook(global, onlyInLight) {
		return true
	}
	for _, repo := range plan.Repos {
		if gitCallsUs(repo, mainHookDir(repo), in.Git, onlyInLight) {
			return true
		}
	}
	return false
}

// syncChanges is for the config files among them, which git does not sync.
func (in *Installer) syncChanges() {
	if in.DryRun {
		return
	}
	var paths []string
	for _, change := range in.Changes {
		paths = append(paths, change.Path)
	}
	in.keepGoing(fileio.Barrier(paths...))
}
