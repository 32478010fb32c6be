package setup

import (
	"context"
	"fmt"
	"slices"

	"worktree-care/internal/config"
	"worktree-care/internal/fault"
	"worktree-care/internal/fileio"
	"worktree-care/internal/git"
	"worktree-care/internal/inuse"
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
	Covered  []inventory.Group // by automatic passes
	Findings []Finding

	olderGit string // one on PATH that ignores hooks in config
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
	d.olderGit = git.OlderOnPath(ctx, git.ConfigHooks)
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
	d.checkKeep(ctx, groups)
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
		d.Failed("sessions", inuse.Hidden(d.Dirs))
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
		d.found("config", Advice, "git -C "+text.ShellQuote(repo.Path)+" config worktreeCare.autoCleanup true", "automatic passes are off for %s", text.Tilde(repo.Path))
	}
	for _, root := range repo.Settings.Root {
		if !fileio.Exists(root) {
			d.found("config", Advice, "correct it with `git config --global --edit`", "worktreeCare.root %s is not there", text.Tilde(root))
		}
	}
	if branches, err := repo.Branches(ctx); !d.Failed("config", err) && len(branches.Bases) == 0 {
		d.found("config", Advice, "git -C "+text.ShellQuote(repo.Path)+" config --add worktreeCare.base BRANCH", "%s has no base branch, so no work counts as finished", text.Tilde(repo.Path))
	}
}
