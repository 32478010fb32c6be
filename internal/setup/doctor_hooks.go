package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

func (d *Doctor) checkHooks(groups []inventory.Group) {
	for _, group := range groups {
		d.checkRepositoryHooks(group.Repo.Repo)
	}
	if len(groups) == 0 {
		d.report("hooks", Advice, "run `"+text.Command("install")+"` in a repository", "no repository is known")
	}
	d.okIfSilent("hooks", "installed in %s", text.Count(len(groups), "repository"))
}

func installCommandFor(repo *git.Repo) string {
	return gitIn(repo.Path) + " worktree-care install"
}

func (d *Doctor) checkRepositoryHooks(repo *git.Repo) {
	hookDir := mainHookDir(repo)
	hasIgnoredHooks := d.checkIgnoredConfigHooks(repo, hookDir)
	missingFull := d.missingHooks(repo, hookDir, fullEvents)
	missingLight := d.missingHooks(repo, hookDir, lightEvents)
	name := text.Tilde(repo.Path)
	fix := installCommandFor(repo)
	switch {
	case len(missingFull) == 0 || len(missingLight) == 0:
		d.checkHooksTakeEffect(repo, hookDir)
	case hasIgnoredHooks:
		// The cause has been reported.
	case d.Dirs.Repositories().Has(repo.GitDir):
		d.report("hooks", Problem, fix, "%s has lost its %s hook", name, strings.Join(missingFull, " and "))
	default:
		d.report("hooks", Advice, fix, "not installed in %s, so git starts no pass there", name)
	}
}

// missingHooks returns those of the events on which git does not call us.
func (d *Doctor) missingHooks(repo *git.Repo, hookDir string, events []string) []string {
	var missing []string
	for _, event := range events {
		if !gitCallsUs(repo, hookDir, d.Git, event) {
			missing = append(missing, event)
		}
	}
	return missing
}

// checkHooksTakeEffect checks that a full set of hooks does lead to passes over the repository.
func (d *Doctor) checkHooksTakeEffect(repo *git.Repo, hookDir string) {
	name := text.Tilde(repo.Path)
	fix := installCommandFor(repo)
	if !Installed(d.Dirs) {
		scripts := text.Tilde(scriptDir(d.Dirs))
		d.report("hooks", Problem, fix, "the hooks of %s call scripts that are gone from %s", name, scripts)
		return
	}
	if slices.ContainsFunc(d.Covered, func(group inventory.Group) bool { return group.Repo.GitDir == repo.GitDir }) {
		return
	}
	hooksAreShared := d.Dirs.Global().IsSet() || !pathname.Within(hookDir, repo.GitDir)
	if hooksAreShared {
		d.report("hooks", Advice, fix, "automatic passes do not cover %s yet", name)
		return
	}
	const format = "%s has the hooks, but was moved or copied, so automatic passes do not cover it"
	d.report("hooks", Problem, fix, format, name)
}

// checkIgnoredConfigHooks reports our hooks in config that some git does not run, and returns whether there are any.
func (d *Doctor) checkIgnoredConfigHooks(repo *git.Repo, hookDir string) bool {
	found := false
	for _, event := range allEvents {
		hasHookFile := hookFileCallsUs(filepath.Join(hookDir, event))
		setting, disabled := disablingSetting(repo.Config, event)
		switch {
		case disabled:
			d.reportDisabledHook(repo, setting, hasHookFile)
			found = true
		case d.olderGit != "" && hasConfigHook(repo.Config, event) && !hasHookFile:
			d.reportOlderGit(repo)
			found = true
		}
	}
	return found
}

func (d *Doctor) reportDisabledHook(repo *git.Repo, setting git.Setting, hasHookFile bool) {
	name := text.Tilde(repo.Path)
	fix := "drop the -c option or GIT_CONFIG_* variable that sets it"
	if setting.InFile() {
		fix = "git config --file " + text.ShellQuote(setting.Origin) + " --unset-all " + setting.Key
	}
	if hasHookFile {
		d.report("hooks", Advice, fix, "%s is false, so only the hook file serves %s", setting.Key, name)
	} else {
		d.report("hooks", Problem, fix, "%s is false, so that hook starts no pass in %s", setting.Key, name)
	}
}

func (d *Doctor) reportOlderGit(repo *git.Repo) {
	level := Advice
	if !d.Git.AtLeast(git.ConfigHooks) {
		level = Problem
	}
	const format = "%s is older than git %s, and ignores the hooks in the config of %s"
	d.report("hooks", level, installCommandFor(repo), format, d.olderGit, git.ConfigHooks, text.Tilde(repo.Path))
}
