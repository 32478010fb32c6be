package setup

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"worktree-care/internal/git"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

const hookWhat = "git hook"

var allEvents = []string{"post-checkout", "reference-transaction", "post-commit", "post-merge"}

func eventsFor(light bool) []string {
	if light {
		return []string{"post-checkout", "post-commit", "post-merge"}
	}
	return []string{"post-checkout", "reference-transaction"}
}

// hookLine is the one line of shell that a hook needs. It sources the shim, which starts no
// process, and does nothing once the shim is gone.
func hookLine(d state.Dirs, event string) string {
	shim, trigger := filepath.Join(scriptDir(d), event), ""
	if !slices.Contains(shims, event) {
		shim, trigger = filepath.Join(scriptDir(d), "pass"), "worktree_care_trigger="+event+"; "
	}
	return trigger + "[ ! -r " + text.ScriptQuote(shim) + " ] || . " + text.ScriptQuote(shim)
}

func configSection(event string) string { return "hook.worktree-care-" + event }

func inConfig(settings git.Config, event string) bool {
	return settings.String(configSection(event)+".event", "") == event && settings.Bool(configSection(event)+".enabled", true)
}

// hooked reports whether that git calls us on the event. Dir is the first of the repository's HookDirs.
func hooked(repo *git.Repo, dir string, version git.Version, event string) bool {
	_, off := switchedOff(repo.Config, event)
	byConfig := inConfig(repo.Config, event) && !off && version.AtLeast(git.ConfigHooks)
	return byConfig || callsUs(filepath.Join(dir, event))
}

// switchedOff returns the setting that stops a hook which we defined in config: its own, or that of the whole event.
func switchedOff(settings git.Config, event string) (git.Setting, bool) {
	if settings.String(configSection(event)+".event", "") != event {
		return git.Setting{}, false
	}
	for _, key := range []string{"hook." + event + ".enabled", configSection(event) + ".enabled"} {
		if !settings.Bool(key, true) {
			values := settings.All(key)
			return values[len(values)-1], true
		}
	}
	return git.Setting{}, false
}

// setConfigHooks makes the file define our hooks for just those events.
func (in *Installer) setConfigHooks(ctx context.Context, file git.ConfigFile, events []string) error {
	settings, err := file.Read(ctx)
	for _, event := range allEvents {
		// Git adds "$@" to the command.
		section, command := configSection(event), "worktree_care() { "+hookLine(in.Dirs, event)+"; }; worktree_care"
		present := len(settings.Section(section, string(file))) > 0
		switch wanted := slices.Contains(events, event); {
		case err != nil:
			return err
		case wanted && settings.String(section+".command", "") == command && settings.String(section+".event", "") == event:
			in.record(string(file), Unchanged, event+" hook")
		case wanted:
			// The command first: an event with no command is an error for every git that meets it.
			if in.record(string(file), Edit, "add the "+event+" hook"); !in.DryRun {
				err = errors.Join(file.Set(ctx, section+".command", command), file.Set(ctx, section+".event", event))
			}
		case present:
			if in.record(string(file), Edit, "remove the "+event+" hook"); !in.DryRun {
				err = file.RemoveSection(ctx, section)
			}
		}
	}
	return err
}
