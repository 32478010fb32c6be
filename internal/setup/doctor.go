package setup

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"worktree-care/internal/archive"
	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/git"
	"worktree-care/internal/inventory"
	"worktree-care/internal/state"
	"worktree-care/internal/text"
)

// Level is how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Advice  Level = "advice"  // something optional is not set up
	Problem Level = "problem" // something that was set up does not work
)

// Finding is the outcome of one check. All but an OK one have a fix.
type Finding struct {
	Check   string
	Level   Level
	Message string
	Fix     string
}

// Doctor checks the set-up, and changes nothing.
type Doctor struct {
	Dirs     state.Dirs
	Git      git.Version
	Findings []Finding
}

func (d *Doctor) found(check string, level Level, fix, format string, args ...any) {
	if f := (Finding{check, level, fmt.Sprintf(format, args...), fix}); !slices.Contains(d.Findings, f) {
		d.Findings = append(d.Findings, f)
	}
}

// Failed records an error as a problem, and reports whether there was one.
func (d *Doctor) Failed(check string, err error) bool {
	if err != nil {
		d.found(check, Problem, fault.From(err).Hint, "%s", err)
	}
	return err != nil
}

// fine records that a check passed, unless it has found something.
func (d *Doctor) fine(check, format string, args ...any) {
	if !slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Check == check }) {
		d.found(check, OK, "", format, args...)
	}
}

// CheckGit reports whether there is a git to do the other checks with.
func (d *Doctor) CheckGit(ctx context.Context) bool {
	var err error
	if d.Git, err = git.Installed(ctx); d.Failed("git", err) {
		return false
	}
	d.fine("git", "git %s", d.Git)
	return true
}

// CheckRepositories checks the config, hooks and locks of each repository.
func (d *Doctor) CheckRepositories(ctx context.Context, groups []inventory.Group) {
	global, err := git.GlobalConfig(ctx)
	d.Failed("config", err)
	d.checkKeys(global)
	var repos []*inventory.Repository
	for _, g := range groups {
		repos = append(repos, g.Repo)
		d.checkKeys(g.Repo.Config)
		d.checkSettings(ctx, g.Repo)
	}
	d.fine("config", "every worktreeCare key is known and its value is good")
	for _, repo := range repos {
		d.checkHooks(repo.Repo)
	}
	if len(repos) == 0 {
		d.found("hooks", Advice, "run `"+text.Command("install")+"` in a repository", "no repository is known")
	}
	d.fine("hooks", "installed in %s", text.Count(len(repos), "repository"))
	for _, g := range groups {
		for _, w := range g.Worktrees {
			if finding, _, stale := inventory.LockFinding(w); stale {
				d.found("locks", Problem, finding.Next, "%s has a %s", text.Tilde(w.Path), finding.Detail)
			}
		}
	}
	d.fine("locks", "no worktree has a stale lock")
	if len(repos) > 0 {
		_, err = inventory.Scanner{Dirs: d.Dirs}.Probe(repos...).Take(ctx)
		d.Failed("sessions", err)
		d.fine("sessions", "processes, leases and agents' registries can be read")
	}
}

func (d *Doctor) checkKeys(settings git.Config) {
	for _, problem := range config.Unknown(settings) {
		d.Failed("config", problem)
	}
}

func (d *Doctor) checkSettings(ctx context.Context, repo *inventory.Repository) {
	if !repo.Settings.AutoCleanup {
		d.found("config", Advice, "git -C "+text.Word(repo.Path)+" config worktreeCare.autoCleanup true", "automatic passes are off for %s", text.Tilde(repo.Path))
	}
	for _, root := range repo.Settings.Root {
		if !state.Exists(root) {
			d.found("config", Advice, "correct it with `git config --global --edit`", "worktreeCare.root %s is not there", text.Tilde(root))
		}
	}
	if branches, err := repo.Branches(ctx); !d.Failed("config", err) && len(branches.Bases) == 0 {
		d.found("config", Advice, "git -C "+text.Word(repo.Path)+" config --add worktreeCare.base BRANCH", "%s has no base branch, so no work counts as finished", text.Tilde(repo.Path))
	}
}

func (d *Doctor) checkHooks(repo *git.Repo) {
	dirs, _ := repo.HookDirs()
	lacking := func(light bool) []string {
		return slices.DeleteFunc(eventsFor(light), func(event string) bool {
			section := configSection(event)
			byConfig := repo.Config.String(section+".event", "") == event && repo.Config.Bool(section+".enabled", true)
			return (byConfig && d.Git.AtLeast(git.ConfigHooks)) || callsUs(filepath.Join(dirs[0], event))
		})
	}
	fix, missing := "git -C "+text.Word(repo.Path)+" worktree-care install", lacking(false)
	switch {
	case len(missing) == 0 || len(lacking(true)) == 0:
		if _, installed := installedProgram(d.Dirs); !installed {
			d.found("hooks", Problem, fix, "the hooks of %s call scripts that are gone from %s", text.Tilde(repo.Path), text.Tilde(shimDir(d.Dirs)))
		}
	case d.Dirs.Repositories().Has(repo.GitDir):
		d.found("hooks", Problem, fix, "%s has lost its %s hook", text.Tilde(repo.Path), strings.Join(missing, " and "))
	default:
		d.found("hooks", Advice, fix, "not installed in %s, so git starts no pass there", text.Tilde(repo.Path))
	}
}

// CheckShims checks the scripts that hooks call, and the agents' settings.
func (d *Doctor) CheckShims() {
	if _, installed := installedProgram(d.Dirs); installed {
		for _, name := range shims {
			if path := filepath.Join(shimDir(d.Dirs), name); unix.Access(path, unix.R_OK|unix.X_OK) != nil {
				d.found("shims", Problem, text.Command("install"), "%s is gone or cannot be run", text.Tilde(path))
			}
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
	for _, agent := range Agents {
		e, fix := agent.edit(d.Dirs), text.Command("install")+" --agents="+agent.Name
		f, err := readFile(e.path)
		if err == nil && e.syntax == jsonHooks {
			_, err = e.add(f.content)
		}
		switch {
		case err != nil:
			d.found("shims", Problem, "mend that file, then: "+fix, "%s cannot be used: %v", text.Tilde(e.path), err)
		case bytes.Contains(f.content, []byte(marker+"/hooks/")):
			shimmed = append(shimmed, agent.Name)
		case state.Exists(in.ledgerFile(e.path)):
			d.found("shims", Problem, fix, "%s has lost its shim", text.Tilde(e.path))
		case agent.Present(d.Dirs):
			d.found("shims", Advice, fix, "%s is here and has no shim", agent.Name)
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
		d.found("passes", Problem, text.Command("clean", "--auto"), "the pass that began %s ago did not finish", text.Span(time.Since(started)))
	}
	if claimed := d.Dirs.Claim().Time(); !claimed.IsZero() && time.Since(claimed) > time.Minute {
		d.found("passes", Problem, text.Command("clean", "--auto"), "a hook asked for a pass %s ago, and the program did not start", text.Span(time.Since(claimed)))
	}
	for _, path := range unsettled {
		d.found("passes", Problem, text.Command("clean"), "work on %s is under way or was interrupted", text.Tilde(path))
	}
	events, err := d.Dirs.Events()
	d.Failed("passes", err)
	for _, e := range events {
		if e.Action == state.Failure && !finished.IsZero() && e.Time.After(finished.Add(-10*time.Minute)) {
			d.found("passes", Advice, "mend the cause, then: "+text.Command("clean", "--all"), "a recent pass met trouble: %s", e.Detail)
		}
	}
	if finished.IsZero() {
		d.fine("passes", "no automatic pass has run yet")
	}
	d.fine("passes", "the last automatic pass ended %s ago", text.Span(time.Since(finished)))
}

// CheckArchives verifies every archive, and looks for refs whose archive is gone.
func (d *Doctor) CheckArchives(ctx context.Context, catalog archive.Catalog, groups []inventory.Group) {
	known := map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		known[filepath.Base(dir)] = d.Failed("archives", catalog.Unreadable[dir])
	}
	for _, a := range archive.Date(ctx, catalog.Archives) {
		known[a.ID] = true
		for _, problem := range a.Verify(ctx, a.Repo) {
			d.Failed("archives", problem)
		}
	}
	for _, g := range groups {
		refs, err := g.Repo.Refs(ctx, archive.RefPrefix)
		d.Failed("archives", err)
		for _, ref := range slices.Sorted(maps.Keys(refs)) {
			if id := archive.OwnerOf(ref); id != "" && !known[id] {
				d.found("archives", Advice, "put its folder back, or let it go: git -C "+text.Word(g.Repo.Path)+" update-ref -d "+ref, "%s has no archive folder", ref)
			}
		}
		dir := d.Dirs.Archives(g.Repo.Settings.ArchiveDir)
		for !state.Exists(dir) {
			dir = filepath.Dir(dir)
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || unix.Access(dir, unix.W_OK) != nil {
			d.found("archives", Problem, "make it a folder that you can write, or set worktreeCare.archiveDir", "no archive can be written under %s, so nothing is removed", text.Tilde(dir))
		}
	}
	d.fine("archives", "%s, all sound", text.Count(len(catalog.Archives), "archive"))
}
