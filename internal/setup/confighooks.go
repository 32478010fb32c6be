package setup

import (
	"context"
	"slices"

	"worktree-care/internal/git"
)

// configSection is the section of git's config that defines our hook for an event.
func configSection(event string) string {
	return "hook.worktree-care-" + event
}

func definesConfigHook(settings git.Config, event string) bool {
	return settings.String(configSection(event)+".event", "") == event
}

// hasConfigHook reports whether our hook is defined, and not disabled in its own section.
func hasConfigHook(settings git.Config, event string) bool {
	return definesConfigHook(settings, event) && settings.Bool(configSection(event)+".enabled", true)
}

// disablingSetting returns the setting that stops a hook of ours in config: its own, or that of the whole event.
func disablingSetting(settings git.Config, event string) (setting git.Setting, found bool) {
	if !definesConfigHook(settings, event) {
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
func (in *Installer) setConfigHooks(ctx context.Context, configFile git.ConfigFile, events []string) error {
	settings, err := configFile.Read(ctx)
	if err != nil {
		return err
	}
	for _, event := range allEvents {
		if slices.Contains(events, event) {
			err = in.addConfigHook(ctx, configFile, settings, event)
		} else {
			err = in.removeConfigHook(ctx, configFile, settings, event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *Installer) addConfigHook(ctx context.Context, to git.ConfigFile, settings git.Config, event string) error {
	section := configSection(event)
	// Git appends "$@" to the command. The function hands those arguments on to the sourced script.
	command := "worktree_care() { " + hookLine(in.Dirs, event) + "; }; worktree_care"
	if definesConfigHook(settings, event) && settings.String(section+".command", "") == command {
		in.addChange(string(to), Unchanged, event+" hook")
		return nil
	}
	in.addChange(string(to), Edit, "add the "+event+" hook")
	if in.DryRun {
		return nil
	}
	// The command first: an event with no command is an error for every git that meets it.
	if err := to.Set(ctx, section+".command", command); err != nil {
		return err
	}
	return to.Set(ctx, section+".event", event)
}

func (in *Installer) removeConfigHook(
	ctx context.Context, from git.ConfigFile, settings git.Config, event string,
) error {
	section := configSection(event)
	if len(settings.Section(section, string(from))) == 0 {
		return nil
	}
	in.addChange(string(from), Edit, "remove the "+event+" hook")
	if in.DryRun {
		return nil
	}
	return from.RemoveSection(ctx, section)
}
