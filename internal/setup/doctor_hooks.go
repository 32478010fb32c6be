package setup

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/agent"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/pathname"
	"worktree-care/internal/text"
)

func (d *Doctor) checkHooks(repo *git.Repo) {
	dirs, _ := repo.HookDirs()
	lacking := func(light bool) []string {
		return slices.DeleteFunc(eventsFor(light), func(event string) bool { return hooked(repo, dirs[0], d.Git, event) })
	}
	fix, missing := "git -C "+text.ShellQuote(repo.Path)+" worktree-care install", lacking(false)
	explained := d.checkConfigHooks(repo, dirs[0], fix)
	switch {
	case len(missing) == 0 || len(lacking(true)) == 0:
		switch {
		case !shimsInstalled(d.Dirs):
			d.found("hooks", Problem, fix, "the hooks of %s call scripts that are gone from %s", text.Tilde(repo.Path), text.Tilde(scriptDir(d.Dirs)))
		case slices.ContainsFunc(d.Covered, func(g inventory.Group) bool { return g.Repo.GitDir == repo.GitDir }):
		case d.Dirs.Global().IsSet() || !pathname.Within(dirs[0], repo.GitDir): // the hooks were meant for others
			d.found("hooks", Advice, fix, "automatic passes do not cover %s yet", text.Tilde(repo.Path))
		default:
			d.found("hooks", Problem, fix, "%s has the hooks, but was moved or copied, so automatic passes do not cover it", text.Tilde(repo.Path))
		}
	case explained:
	case d.Dirs.Repositories().Has(repo.GitDir):
		d.found("hooks", Problem, fix, "%s has lost its %s hook", text.Tilde(repo.Path), strings.Join(missing, " and "))
	default:
		d.found("hooks", Advice, fix, "not installed in %s, so git starts no pass there", text.Tilde(repo.Path))
	}
}

// checkConfigHooks finds our hooks in config that some git does not run, and reports whether there are any.
func (d *Doctor) checkConfigHooks(repo *git.Repo, dir, install string) (found bool) {
	name := text.Tilde(repo.Path)
	for _, event := range allEvents {
		inFile := callsUs(filepath.Join(dir, event))
		setting, off := switchedOff(repo.Config, event)
		switch {
		case off:
			fix := "drop the -c option or GIT_CONFIG_* variable that sets it"
			if setting.InFile() {
				fix = "git config --file " + text.ShellQuote(setting.Origin) + " --unset-all " + setting.Key
			}
			if inFile {
				d.found("hooks", Advice, fix, "%s is false, so only the hook file serves %s", setting.Key, name)
			} else {
				d.found("hooks", Problem, fix, "%s is false, so that hook starts no pass in %s", setting.Key, name)
			}
		case !inFile && inConfig(repo.Config, event) && d.olderGit != "":
			level := Advice
			if !d.Git.AtLeast(git.ConfigHooks) {
				level = Problem
			}
			d.found("hooks", level, install, "%s is older than git %s, and ignores the hooks in the config of %s",
				d.olderGit, git.ConfigHooks, name)
		default:
			continue
		}
		found = true
	}
	return found
}

// CheckShims checks the scripts that hooks call, and the agents' settings.
func (d *Doctor) CheckShims() {
	if shimsInstalled(d.Dirs) {
		for _, name := range shims {
			if path := filepath.Join(scriptDir(d.Dirs), name); unix.Access(path, unix.R_OK|unix.X_OK) != nil {
				d.found("shims", Problem, text.Command("install"), "%s is gone or cannot be run", text.Tilde(path))
			}
		}
		if f, _ := readFile(filepath.Join(scriptDir(d.Dirs), "pass")); f.exists && !bytes.Equal(f.content, shimText(d.Dirs, "pass")) {
			d.found("shims", Advice, text.Command("install"), "the hooks' scripts are for another version, HOME or GIT_CONFIG_GLOBAL, and may start no pass from this shell")
		}
		if runScriptHas(d.Dirs, gitLast) {
			d.found("shims", Advice, text.Command("install"),
				"the hooks' scripts do not know your PATH, so under the timer preRemove may not find its programs")
		}
		if programGone(d.Dirs) {
			d.found("shims", Problem, text.Command("install"), "the hooks name a program that has moved, and find it only where it is on PATH")
		}
		if now := d.Dirs.Now(); unix.Access(d.Dirs.State, unix.W_OK) != nil || (now.IsSet() && unix.Access(string(now), unix.W_OK) != nil) {
			d.found("shims", Problem, "make it writable, and run `"+text.Command("install")+"`", "the state folder %s is gone or read-only, so hooks never start a pass", text.Tilde(d.Dirs.State))
		}
	}
	in := Installer{Dirs: d.Dirs}
	var shimmed []string
	for _, a := range agent.Installable() {
		e, fix := shimEdit(d.Dirs, a), text.Command("install")+" --agents="+a.Name
		f, err := readFile(e.path)
		if err == nil && e.syntax == jsonHooks {
			_, err = e.add(f.content)
		}
		switch {
		case err != nil:
			d.found("shims", Problem, "mend that file, then: "+fix, "%s cannot be used: %v", text.Tilde(e.path), err)
		case bytes.Contains(f.content, []byte(marker+"/hooks/")):
			shimmed = append(shimmed, a.Name)
		case fileio.Exists(in.ledgerFile(e.path)):
			d.found("shims", Problem, fix, "%s has lost its shim", text.Tilde(e.path))
		case a.Present(d.Dirs):
			d.found("shims", Advice, fix, "%s is here and has no shim", a.Name)
		}
	}
	if len(shimmed) > 0 {
		d.found("shims", OK, "", "installed for %s", strings.Join(shimmed, ", "))
	}
	d.fine("shims", "no agent was found")
}

// CheckPasses looks at the last automatic pass. Running says whether one holds the lock now.
func (d *Doctor) CheckPasses(running bool, unsettled []string) {
	started, finished := d.Dirs.Running().Time(), d.Dirs.Finished().Time()
	if !started.IsZero() && !running {
		d.found("passes", Problem, text.Command("clean", "--auto"), "the pass that began %s ago did not finish", text.FormatDuration(time.Since(started)))
	}
	if claimed := d.Dirs.Claim().Time(); !claimed.IsZero() && time.Since(claimed) > time.Minute {
		d.found("passes", Problem, text.Command("clean", "--auto"), "a hook asked for a pass %s ago, and the program did not start", text.FormatDuration(time.Since(claimed)))
	}
	for _, path := range unsettled {
		d.found("passes", Problem, text.Command("clean"), "work on %s is under way or was interrupted", text.Tilde(path))
	}
	_, err := d.Dirs.Events()
	d.Failed("passes", err)
	if finished.IsZero() {
		d.fine("passes", "no automatic pass has run yet")
	}
	d.fine("passes", "the last automatic pass ended %s ago", text.FormatDuration(time.Since(finished)))
}
